"""Text, a time and a zone in; typed commands out. No I/O."""
