"""Which mails the inbox has held, in a form that outlasts their UIDs and is small enough for a cursor.

It is a Bloom filter of sizes and arrival times. It never forgets a mail. It takes an unseen one for seen about once in
100,000 times in an inbox of 1,000 mails, and once in 100 in one of 10,000.
"""

import base64
import hashlib
import zlib
from collections.abc import Iterator
from datetime import datetime

_BITS = 2**17


class Inventory:
    def __init__(self, text: str = "") -> None:
        self._bits = bytearray(zlib.decompress(base64.b64decode(text)) if text else bytes(_BITS // 8))

    def __str__(self) -> str:
        return base64.b64encode(zlib.compress(self._bits, 1)).decode()

    def add(self, size: int, received: datetime) -> None:
        for index, bit in _places(size, received):
            self._bits[index] |= 1 << bit

    def has(self, size: int, received: datetime) -> bool:
        return all(self._bits[index] >> bit & 1 for index, bit in _places(size, received))


def _places(size: int, received: datetime) -> Iterator[tuple[int, int]]:
    digest = hashlib.sha256(f"{size} {int(received.timestamp())}".encode()).digest()
    return (divmod(int.from_bytes(digest[start : start + 4]) % _BITS, 8) for start in (0, 4, 8))
