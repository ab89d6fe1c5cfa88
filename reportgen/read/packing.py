"""How far compressed input may unpack, so that a small file cannot fill the memory."""

import zipfile
import zlib
from dataclasses import dataclass

from reportgen.errors import DataError

# RuntimeError is for a password, and its subclass for a method of compression that is not known.
ZIP_FAILURES = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


@dataclass(frozen=True, kw_only=True)
class Expansion:
    """Anything may unpack to `free_bytes`, and beyond that to `times` its packed size."""

    free_bytes: int
    times: int

    def check(self, label: str, *, packed: int, unpacked: int, fix: str) -> None:
        if unpacked > max(self.free_bytes, self.times * packed):
            raise DataError(
                f"{label}: this unpacks to over {self.free_bytes // 10**6} MB and over "
                f"{self.times} times its size, which is the limit. If it is sound, {fix}."
            )


# Predictions pack 3 to 20 times, and labels alone up to 400; one byte over and over, 1,000 times.
READ_IN_BLOCKS = Expansion(free_bytes=100 * 10**6, times=500)
READ_WHOLE = Expansion(free_bytes=20 * 10**6, times=50)
