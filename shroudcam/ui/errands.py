"""Follow work in the background: say what is under way, and then how it ended."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from PySide6.QtCore import QTimer

from shroudcam.ui.notice import Notice
from shroudcam.ui.theme import Tone
from shroudcam.ui.widgets import Button, progress_bar
from shroudcam.values import explain

_POLL_MS, _GOOD_NEWS_MS = 50, 8000


class Errands(Notice):
    def __init__(self) -> None:
        bar, dismiss = progress_bar("Working", 90), Button("Dismiss", None, lambda: self.say(None))
        super().__init__("check", "good", bar, dismiss)
        self._bar, self.dismiss = bar, dismiss
        self._pending: list[tuple[Future[Any], str | None, Callable[[Any], str | None]]] = []
        self._polling, self._fading = QTimer(self), QTimer(self)
        self._polling.timeout.connect(self._poll)
        self._fading.setSingleShot(True)
        self._fading.timeout.connect(self._show_pending)

    @property
    def is_busy(self) -> bool:
        return bool(self._pending)

    def follow[T](
        self, future: Future[T], doing: str | None = None, then: Callable[[T], str | None] = lambda _: None
    ) -> None:
        """`then` runs on the GUI thread if all went well, and gives the words to show."""
        self._pending.append((future, doing, then))
        self._polling.start(_POLL_MS)
        self._show_pending()

    def _show_pending(self) -> None:
        self._show(next((doing for _, doing, _ in self._pending if doing), None), "timer-sand", "neutral")

    def _poll(self) -> None:
        for errand in [errand for errand in self._pending if errand[0].done()]:
            self._pending.remove(errand)
            future, _, then = errand
            if error := future.exception():
                self._show(explain(error), "alert", "warning")
            elif news := then(future.result()):
                self._show(news, "check", "good")
            elif self.property("tone") == "neutral":
                self._show_pending()
        if not self._pending:
            self._polling.stop()

    def _show(self, text: str | None, sign: str, tone: Tone) -> None:
        self.dress(sign, tone)
        self._bar.setVisible(tone == "neutral")
        self.dismiss.setVisible(tone == "warning")
        self.say(text)
        if tone == "good":
            self._fading.start(_GOOD_NEWS_MS)
        else:
            self._fading.stop()
