"""Count what a live run did, in constant memory."""

import time
from collections import Counter, deque
from typing import Any

import numpy as np

from shroudcam.models.accelerator import provider


class Stats:
    def __init__(self) -> None:
        self.frames = 0
        self.drops = 0
        self.checks = 0
        self._latencies_ms: Counter[float] = Counter()
        self._recent_s: deque[float] = deque(maxlen=30)
        self._started_s = time.perf_counter()
        self._milestones_s: dict[str, float] = {}

    def frame_sent(self, captured_at_s: float, dropped: int) -> None:
        now_s = time.perf_counter()
        self.frames += 1
        self.drops += dropped
        self._latencies_ms[round((now_s - captured_at_s) * 1000, 1)] += 1
        self._recent_s.append(now_s)

    def reached(self, milestone: str) -> None:
        self._milestones_s.setdefault(milestone, time.perf_counter() - self._started_s)

    @property
    def fps(self) -> float:
        if len(self._recent_s) < 2:
            return 0.0
        return (len(self._recent_s) - 1) / (time.perf_counter() - self._recent_s[0])

    def report(self) -> dict[str, Any]:
        latencies = list(self._latencies_ms.elements())
        ranks = (50, 90, 99) if latencies else ()
        return {
            "frames": self.frames,
            "drops": self.drops,
            "checks": self.checks,
            "provider": provider(),
            "latency_ms": {f"p{rank}": round(float(np.percentile(latencies, rank)), 1) for rank in ranks},
            "cpu_s": round(time.process_time(), 2),
            **{f"{name}_s": round(at_s, 2) for name, at_s in self._milestones_s.items()},
        }
