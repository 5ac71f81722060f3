"""Work ahead on other threads, but only so far, so that memory stays flat."""

import os
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import repeat, takewhile
from pathlib import Path
from typing import cast

from shroudcam.media.formats import Kind, kind_of

WORKERS = min(max((os.cpu_count() or 2) // 2, 2), 4)  # each holds the working memory of one check
BUFFER_SIZE = 2 * WORKERS  # tasks that `Executor.map` submits ahead of their consumer


def threads_for(*sources: Path) -> int:
    """For each model. A lone photo gets a single check, which would leave the other cores idle."""
    return WORKERS if [kind_of(source) for source in sources] == [Kind.PHOTO] else 1


@contextmanager
def workers(count: int = WORKERS) -> Iterator[ThreadPoolExecutor]:
    """After a failure, work that has not begun is dropped."""
    pool = ThreadPoolExecutor(count, "files")
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def prefetched[Item](items: Generator[Item], buffer_size: int) -> Iterator[Iterator[Item]]:
    """Produce `items`, none of which is `None`, on a background thread, at most `buffer_size` ahead."""
    with closing(items), workers(1) as pool:
        results = pool.map(lambda _: next(items, None), repeat(None), buffersize=buffer_size)
        yield cast(Iterator[Item], takewhile(lambda item: item is not None, results))
