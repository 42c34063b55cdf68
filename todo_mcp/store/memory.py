"""Returns freed memory to the system. After a bulk change glibc would keep tens of megabytes for reuse."""

import asyncio
import ctypes
import sys

_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
_LARGE_WORK = 0.1  # seconds
_IN_USE_FOR = 0.5  # seconds; the result is still to be worded and sent


class Memory:
    def __init__(self) -> None:
        self._trimming: asyncio.TimerHandle | None = None

    def give_back_after(self, seconds_of_work: float) -> None:
        """Once for any number of calls that come close together."""
        if _TRIM and seconds_of_work > _LARGE_WORK:
            if self._trimming:
                self._trimming.cancel()
            self._trimming = asyncio.get_running_loop().call_later(_IN_USE_FOR, _TRIM, 0)
