"""Putting the same items to several functions at once, each in workers of its own."""

from collections.abc import Sequence
from typing import Any

from sealane.workers.pool import Pool, most_workers


def map_each(pools: Sequence[Pool], items: Sequence[Any], jobs: int | None) -> list[list[Any]]:
    """Each pool's results, in order. At most `jobs` pools work at a time, and each is closed when it is done."""

    def finish(pool: Pool) -> list[Any]:
        with pool:
            return pool.map(items)

    at_once = min(len(pools), most_workers(jobs))
    if at_once < 2:
        return list(map(finish, pools))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(at_once) as threads:
        try:
            return list(threads.map(finish, pools))
        finally:  # After an interrupt or an error, nobody should wait for a slow neighbour.
            for pool in pools:
                pool.abandoned.set()
