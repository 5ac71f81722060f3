"""The paper's two memory buffers, measured in seconds."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field

from shroudcam.values import NO_ROOM

MIN_LOOKS = 3
CANDIDATE_SCORE = 0.25
ROUTINE_LOOK_S = 45.0


def candidates_of(chances: Mapping[str, float]) -> frozenset[str]:
    """The rooms whose rules apply. If there are none, it could be any.

    If no class reaches `CANDIDATE_SCORE` and the model scores `NO_ROOM`, that is the candidate.
    """
    candidates = frozenset(room for room, chance in chances.items() if chance >= CANDIDATE_SCORE)
    return frozenset({NO_ROOM}) if not candidates and NO_ROOM in chances else candidates


def select_best_room(chances: Mapping[str, float]) -> tuple[str | None, float]:
    """The likeliest candidate and its score; without candidates, the likeliest class."""
    candidates = candidates_of(chances) or chances
    scores = (item for item in chances.items() if item[0] in candidates)
    return max(scores, key=lambda item: item[1], default=(None, 0.0))


@dataclass
class RoomBuffer:
    """The room is the mean of the recent looks, so that one odd frame does not change the rules."""

    memory_s: float = 0.5
    _looks: deque[tuple[float, Mapping[str, float]]] = field(default_factory=deque)
    scores: dict[str, float] = field(default_factory=dict)
    missing_look_count: int = MIN_LOOKS  # until `scores` is a mean of current looks

    def add(self, scores: Mapping[str, float], now_s: float) -> None:
        self._looks.append((now_s, scores))
        self.missing_look_count = max(self.missing_look_count - 1, 0)
        while len(self._looks) > MIN_LOOKS and now_s - self._looks[0][0] > self.memory_s:
            self._looks.popleft()
        if len(looks := [look for _, look in self._looks]) >= MIN_LOOKS:
            self.scores = {room: sum(look.get(room, 0.0) for look in looks) / len(looks) for room in scores}

    def clear(self) -> None:
        self._looks.clear()
        self.scores = {}
        self.expire()

    def expire(self) -> None:
        """Ask for `MIN_LOOKS` new looks. Unlike after `clear`, `scores` holds meanwhile."""
        self.missing_look_count = MIN_LOOKS

    def wants_look(self, now_s: float) -> bool:
        if self.missing_look_count:
            return True
        looked_at_s, newest = self._looks[-1]
        is_surprising = select_best_room(newest)[0] != self.best[0]
        return now_s - looked_at_s >= (ROUTINE_LOOK_S / 10 if is_surprising else ROUTINE_LOOK_S)

    @property
    def best(self) -> tuple[str | None, float]:
        return select_best_room(self.scores)

    @property
    def candidates(self) -> frozenset[str] | None:
        """The rooms that this might be; `None` while it could be any."""
        return candidates_of(self.scores) or None


@dataclass
class InstanceBuffer:
    """Keep accepting a class at a lower score shortly after it was seen clearly."""

    memory_s: float = 3.0
    _checks: int = 0
    _now_s: float = 0.0
    _seen: dict[str, tuple[float, int]] = field(default_factory=dict)

    def start_check(self, now_s: float) -> None:
        self._checks += 1
        self._now_s = now_s

    def saw_clearly(self, kind: str) -> None:
        self._seen[kind] = (self._now_s, self._checks)

    def remembers(self, kind: str) -> bool:
        if kind not in self._seen:
            return False
        at_s, at_check = self._seen[kind]
        return self._now_s - at_s <= self.memory_s or self._checks - at_check <= MIN_LOOKS
