"""Decide, many times a second, what this computer's tag should say."""

from collections.abc import Callable
from dataclasses import dataclass, field

from shroudcam.app.screens.key import key_path, own_key
from shroudcam.app.screens.payload import Edges, safe_digits, sensitive_digits
from shroudcam.app.screens.watchlist import Watchlist, load_watchlist, watchlist_path
from shroudcam.app.screens.windows.system import open_reader
from shroudcam.app.screens.windows.window import Window, WindowReader, uncovered
from shroudcam.app.storage import stamp_of
from shroudcam.values import ShroudcamError

PAIRING_TITLE = "Pair ScreenTag with another computer"


@dataclass(frozen=True)
class Verdict:
    words: str
    showing: frozenset[int] = frozenset()
    key: bytes | None = field(default=None, repr=False)  # only when all is safe
    is_problem: bool = False

    def digits(self, now_s: float, edges: Edges) -> str:
        if self.key:
            return safe_digits(self.key, now_s, edges.left + edges.right)
        return sensitive_digits(self.showing, now_s, edges)


class Tagger:
    def __init__(self, reader: Callable[[], WindowReader] = open_reader) -> None:
        self.watchlist = Watchlist()
        self._open_reader, self._key = reader, b""
        self._reader: WindowReader | None = None
        self._stamps: object = None
        self._last: tuple[list[Window], Verdict] | None = None

    def look(self) -> Verdict:
        """Whatever goes wrong, the answer is "sensitive"."""
        try:
            self._follow_files()
            self._reader = self._reader or self._open_reader()
            windows = self._reader.windows()
            if not self._last or self._last[0] != windows:
                self._last = windows, self._judge(uncovered(windows))
            return self._last[1]
        except ShroudcamError as error:
            return Verdict(f"Sensitive. {error}", is_problem=True)
        except Exception as error:  # raising would leave the last safe tag up; the message may quote a title
            return Verdict(
                f"Sensitive. Reading the windows failed ({type(error).__name__}).", is_problem=True
            )

    def close(self) -> None:
        if self._reader:
            self._reader.close()
            self._reader = None

    def _judge(self, windows: list[Window]) -> Verdict:
        if showing := self.watchlist.showing_in(windows):
            names = dict.fromkeys(self.watchlist.names[place] for place in sorted(showing))
            return Verdict(f"Sensitive: {', '.join(names)}.", showing)
        if any(PAIRING_TITLE in window.title for window in windows):
            return Verdict("Sensitive: the pairing code.")
        return Verdict("Safe: nothing on your list is showing.", key=self._key)

    def _follow_files(self) -> None:
        stamps = stamp_of(watchlist_path()), stamp_of(key_path())
        if stamps != self._stamps:
            self.watchlist, self._key = load_watchlist(), own_key()
            self._stamps, self._last = stamps, None
