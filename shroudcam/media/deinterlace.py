"""Deinterlace decoded video frames."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, groupby

import av
from av.filter import Graph

from shroudcam.media.timestamps import TimedItem

type TimedFrame = TimedItem[av.VideoFrame]


def deinterlace_frames(frames: Iterable[TimedFrame]) -> Iterator[TimedFrame]:
    """Yield one progressive frame for each of `frames`, with the same time.

    Each frame's own flags state whether it is interlaced, and its field order.
    """
    # A filter graph has a fixed input format, which a broadcast may change.
    for _, segment in groupby(frames, lambda one: (one.item.width, one.item.height, one.item.format.name)):
        for frame in segment:
            if frame.item.interlaced_frame:
                yield from _run_bwdif(frame.item, chain([frame], segment))  # noqa: B031
            else:
                yield frame


def _run_bwdif(template: av.VideoFrame, frames: Iterable[TimedFrame]) -> Iterator[TimedFrame]:
    graph = Graph()
    graph.threads = 1
    graph.link_nodes(
        graph.add_buffer(template, time_base=template.time_base or Fraction(1, 1000)),
        graph.add("bwdif", mode="send_frame", parity="auto", deint="interlaced"),
        graph.add("buffersink"),
    ).configure()
    pending: deque[TimedFrame] = deque()
    for frame in chain(frames, [None]):
        if frame is not None:
            pending.append(frame)
        graph.vpush(None if frame is None else frame.item)
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                progressive = graph.vpull()
                yield pending.popleft()._replace(item=progressive)
