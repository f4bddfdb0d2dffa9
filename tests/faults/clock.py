"""A machine's wall clock, which the harness steps and every process on that machine reads."""

import ctypes
import gc
import mmap
import time
from datetime import UTC, datetime, timedelta


class WallClock:
    """Its offset from the true time is in a file that each process maps."""

    def __init__(self, file):
        self.file = file
        if not file.exists():
            file.write_bytes(bytes(8))
        with file.open("r+b") as opened:
            self._offset = ctypes.c_int64.from_buffer(mmap.mmap(opened.fileno(), 8))

    @property
    def offset(self):
        return timedelta(seconds=self._offset.value)

    @offset.setter
    def offset(self, offset):
        self._offset.value = int(offset.total_seconds())

    def __call__(self):
        return datetime.now(UTC) + self.offset


def follow(file):
    """Put this whole process on that clock, its libraries too. Monotonic time and the database's own clock stay."""
    clock, true_ns = WallClock(file), time.time_ns
    time.time_ns = lambda: true_ns() + int(clock.offset.total_seconds()) * 10**9
    time.time = lambda: time.time_ns() / 10**9
    # Modules have imported the class by now, so it is changed in place. A built-in type refuses plain assignment.
    [attributes] = gc.get_referents(vars(datetime))
    attributes["now"] = classmethod(lambda cls, tz=None: cls.fromtimestamp(time.time(), tz))
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(datetime))
