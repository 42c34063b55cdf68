"""Dates, times and repeats. `scan` finds the parts, and `resolve` joins them."""

from bot.language.dates import days, repeats, times

__all__ = ["days", "repeats", "times"]
