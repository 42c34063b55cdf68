"""Dates, times and repeats. `scan` finds them, `parts` reads each piece, and `resolve` puts the pieces together."""
