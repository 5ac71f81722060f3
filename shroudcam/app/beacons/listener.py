"""Listen for beacons in the background, and say which have been heard lately."""

import threading
import time
from collections.abc import Callable, Collection, Mapping
from functools import partial

from shroudcam.app.beacons import bluetooth, rfid, wifi
from shroudcam.app.teaching.lessons import Beacon, BeaconKind
from shroudcam.app.teaching.library import Library
from shroudcam.values import ShroudcamError

SILENT_AFTER_S = 10.0
RETRY_S = 2.0

type Hear = Callable[[str], None]
type Wait = Callable[[float], bool]  # sleeps that long, and says whether to go on listening
type Listen = Callable[[Hear, Wait], None]


class Beacons:
    """No method waits for a device, and any thread may call them.

    A kind is listened for only while one of its beacons is assigned (`Library.assign_beacon`) or it is being
    discovered, and only while somebody keeps calling `heard`: an idle app listens to nothing.
    """

    def __init__(
        self,
        library: Library,
        *,
        listeners: Mapping[BeaconKind, Listen] | None = None,
        clock: Callable[[], float] = time.time,  # unlike a monotonic one, it runs while the laptop sleeps
    ) -> None:
        self._library, self._clock = library, clock
        self._listeners = listeners or {
            BeaconKind.RFID: self._listen_to_reader,
            BeaconKind.BLUETOOTH: bluetooth.listen,
            BeaconKind.WIFI: wifi.listen,
        }
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._threads: dict[BeaconKind, threading.Thread] = {}
        self._heard_at_s: dict[Beacon, float] = {}
        self._problems: dict[BeaconKind, str] = {}
        self._discovering: frozenset[BeaconKind] = frozenset()
        self._asked_at_s = clock()

    def heard(self) -> frozenset[Beacon]:
        """Those heard in the last `SILENT_AFTER_S`, assigned or not. It starts whatever listening is due."""
        with self._lock:
            self._asked_at_s = now_s = self._clock()
            for kind in filter(self._is_wanted, self._listeners):
                if kind not in self._threads or not self._threads[kind].is_alive():
                    # A daemon, since a stuck driver must not keep the app from quitting.
                    thread = threading.Thread(target=self._work, args=(kind,), name=kind, daemon=True)
                    self._threads[kind] = thread
                    thread.start()
            self._heard_at_s = {
                beacon: at_s
                for beacon, at_s in self._heard_at_s.items()
                if 0 <= now_s - at_s <= SILENT_AFTER_S
            }
            return frozenset(self._heard_at_s)

    def discover(self, kinds: Collection[BeaconKind]) -> None:
        """Listen for these too, so that the user can pick from `heard`. Pass none when they have."""
        self._discovering = frozenset(kinds)

    @property
    def problems(self) -> dict[BeaconKind, str]:
        """Why a kind that is wanted cannot be heard, fit to show. It is tried again every few seconds."""
        return {kind: problem for kind, problem in self._problems.copy().items() if self._is_wanted(kind)}

    def close(self) -> None:
        self._closing.set()
        for thread in list(self._threads.values()):
            thread.join(timeout=1)

    def _is_wanted(self, kind: BeaconKind) -> bool:
        if self._closing.is_set() or self._clock() - self._asked_at_s > 6 * SILENT_AFTER_S:
            return False
        return kind in self._discovering or any(item.kind is kind for item in self._library.lessons.beacons)

    def _work(self, kind: BeaconKind) -> None:
        def wait(seconds: float) -> bool:
            self._problems.pop(kind, None)  # it has got as far as listening
            return not self._closing.wait(seconds) and self._is_wanted(kind)

        while self._is_wanted(kind):
            try:
                self._listeners[kind](partial(self._hear, kind), wait)
            except Exception as error:  # drivers share no error type, and silence is safe
                self._problems[kind] = str(error) or type(error).__name__
                self._closing.wait(RETRY_S)

    def _hear(self, kind: BeaconKind, identifier: str) -> None:
        with self._lock:
            self._heard_at_s[Beacon(kind, identifier)] = self._clock()

    def _listen_to_reader(self, hear: Hear, wait: Wait) -> None:
        port = self._library.lessons.rfid_port
        if port is None:
            raise ShroudcamError("Choose the RFID reader's serial port.")
        rfid.listen(port, hear, lambda seconds: wait(seconds) and self._library.lessons.rfid_port == port)
