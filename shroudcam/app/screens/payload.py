"""What a tag says, in the 17 digits that the smallest QR code holds at level H.

    safe        70  second (2)  the screen's width (1)  signature (12)
    sensitive   71  second (1)  how far each edge of the screen is (4)  a bit for each thing on the list (10)

Anyone may ask for a screen to be hidden, so only a safe tag is signed.
"""

import hmac
import math
import re
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

OLDEST_S = 5  # a second on show, a slow check, and a clock that is behind
NEWEST_S = 2  # a clock that is ahead
PLACES = 33  # later things on the list share the last place
_WIDTHS = [2 * 1.45**digit for digit in range(10)]
_DISTANCES = [1.55**digit for digit in range(10)]


class Edges(NamedTuple):
    """From the middle of the code to the edges of its screen, in widths of the code."""

    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class SensitiveTag:
    showing: frozenset[int]  # places on the list; none if the windows could not be read
    edges: Edges  # rounded up


@dataclass(frozen=True)
class SafeTag:
    digits: str

    @property
    def reach(self) -> float:
        """The width of the screen that it speaks for, as a multiple of the code's own."""
        return _WIDTHS[int(self.digits[4])]

    def is_good(self, key: bytes, now_s: float) -> bool:
        """Signed with this key, and just now. The signature covers the whole date."""
        newest = math.floor(now_s) + NEWEST_S
        second = newest - (newest - int(self.digits[2:4])) % 100
        is_fresh = second >= math.floor(now_s) - OLDEST_S
        return is_fresh and hmac.compare_digest(self.digits, _signed(key, second, int(self.digits[4])))


def safe_digits(key: bytes, now_s: float, reach: float) -> str:
    step = min(range(10), key=lambda digit: abs(math.log(_WIDTHS[digit] / reach)))
    return _signed(key, math.floor(now_s), step)


def sensitive_digits(showing: Collection[int], now_s: float, edges: Edges) -> str:
    bits = sum({1 << min(place, PLACES - 1) for place in showing})
    distances = "".join(str(bisect_left(_DISTANCES[:-1], distance)) for distance in edges)
    return f"71{math.floor(now_s) % 10}{distances}{bits:010}"


def parse_tag(text: str) -> SafeTag | SensitiveTag | None:
    """None for any other QR code."""
    if not re.fullmatch(r"7[01][0-9]{15}", text):
        return None
    if text.startswith("70"):
        return SafeTag(text)
    showing = frozenset(place for place in range(PLACES) if int(text[7:]) >> place & 1)
    return SensitiveTag(showing, Edges(*(_DISTANCES[int(digit)] for digit in text[3:7])))


def _signed(key: bytes, second: int, step: int) -> str:
    signature = hmac.digest(key, f"ScreenTag 1 safe {second} {step}".encode(), "sha256")
    return f"70{second % 100:02}{step}{int.from_bytes(signature) % 10**12:012}"
