"""Dates, times and repeats. `scan` finds the parts, `resolve` joins them, and `judge` tells a date from a title."""

from bot.language.dates import days, repeats, times

__all__ = ["days", "repeats", "times"]
