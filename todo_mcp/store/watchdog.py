"""Deadlines for Postgres connections. The driver has none, and a frozen server or proxy keeps TCP itself content."""

import os
import socket
import threading
import time
from contextlib import suppress
from functools import cache
from typing import Any, Self

_TICK = 0.25  # seconds
_lock = threading.Lock()
# Ticks are counted, not read from a clock, so a pause of this process is not blamed on the database.
_seconds_left: dict[Deadline, float] = {}


class Deadline:
    """Breaks the connection unless it is cancelled in time, so that whoever waits on it gets the driver's error."""

    def __init__(self, driver: Any, seconds: float) -> None:
        # A copy, as the driver may close its descriptor and another socket take the number.
        self._socket = socket.socket(fileno=os.dup(driver.fileno()))
        with _lock:
            _start_watching()
            _seconds_left[self] = seconds

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()

    def cancel(self) -> None:
        with _lock:
            _seconds_left.pop(self, None)
            self._socket.close()

    def expire(self) -> None:
        with suppress(OSError), self._socket:
            self._socket.shutdown(socket.SHUT_RDWR)


@cache
def _start_watching() -> None:
    threading.Thread(target=_watch, name="watchdog", daemon=True).start()


def _watch() -> None:
    while True:
        time.sleep(_TICK)
        with _lock:
            for deadline, left in list(_seconds_left.items()):
                if left > 0:
                    _seconds_left[deadline] = left - _TICK
                else:
                    del _seconds_left[deadline]
                    deadline.expire()
