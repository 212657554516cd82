"""Scans every file of a build, on all cores when the build is large enough to repay starting them."""

import os
import signal
import threading
from collections.abc import Iterator

from artifactcheck.engine.scanner import Scanned, Scanner
from artifactcheck.model import Progress
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.rules._base import Build

# A file's weight is the work of scanning it, in bytes.
_WORTH_PROCESSES = 6_000_000
_WITH_A_MAP = 4  # times its size
_BATCH = 1_000_000
_COST_OF_OPENING = 10_000  # a file weighs this many bytes more than its size

_scanner: Scanner


def _start_worker(scanner: Scanner) -> None:
    import multiprocessing

    global _scanner
    _scanner = scanner
    # Ctrl-C ends a worker with no traceback, and a parent that is killed outright leaves none behind.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # or a pool that has lost one worker could not end the others
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
    parent = multiprocessing.parent_process()
    assert parent

    def end_with_parent() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _scan_batch(paths: list[str]) -> list[Scanned]:
    return [_scanner.scan(path) for path in paths]


def _weights(build: Build) -> dict[str, int]:
    """Estimate the work for each file, in bytes. A script with a source map counts several times."""
    sizes, outside = build.files.sizes, build.maps.outside
    with_map = (path for path in sizes if f"{path}.map" in sizes or (outside and outside.by_name(path)))
    return sizes | {path: sizes[path] * _WITH_A_MAP for path in with_map}


def _batches(weights: dict[str, int]) -> list[list[str]]:
    batches: list[list[str]] = []
    weight = _BATCH
    for path, size in weights.items():
        if weight >= _BATCH:
            batches.append([])
            weight = 0
        batches[-1].append(path)
        weight += size + _COST_OF_OPENING
    return batches


def _in_processes(scanner: Scanner, batches: list[list[str]], weights: dict[str, int], jobs: int) -> Iterator[Scanned]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=(scanner,))
    try:
        # The heaviest first, so that no core is left alone with one at the end. Like batches stay in path order.
        heaviest_first = sorted(batches, key=lambda batch: -sum(weights[path] for path in batch) // _BATCH)
        futures = {batch[0]: pool.submit(_scan_batch, batch) for batch in heaviest_first}
        for batch in batches:
            yield from futures.pop(batch[0]).result()
    except BrokenProcessPool:
        raise ArtifactCheckError("a worker process died, perhaps for lack of memory; try --jobs 1") from None
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def scan_all(scanner: Scanner, jobs: int | None, progress: Progress | None = None) -> Iterator[Scanned]:
    """Yield each file's scan, always in the order of the paths. With `jobs` None, the build's size decides."""
    weights = _weights(scanner.context.build)
    if jobs is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        jobs = cores if sum(weights.values()) + _COST_OF_OPENING * len(weights) > _WORTH_PROCESSES else 1
    batches = _batches(weights)
    jobs = min(jobs, len(batches), 61)  # the most that Windows can wait for
    scans = _in_processes(scanner, batches, weights, jobs) if jobs > 1 else map(scanner.scan, weights)
    for done, scanned in enumerate(scans, 1):
        if progress:
            progress(done, len(weights), "file")
        yield scanned
