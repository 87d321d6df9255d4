"""Searching an archive on Ray Data. It needs the `ray` extra."""

import contextlib
import logging
import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from firesight._core import UsageError
from firesight.detect._detections import FrameResult

#: Searches some sources. It is pickled for the workers, with its detector.
Collect = Callable[[list[str]], Iterable[FrameResult]]

_SOURCES_IN_A_TASK = 32


@dataclass(frozen=True)
class Cluster:
    """Where `Detector.scan` searches. Every worker must see the files at the same paths."""

    address: str | None = None  #: None: the Ray that this process has joined, or else a local one.
    workers: int | None = None  #: None: one for each CPU, or for each GPU if the detector uses one.

    def _search(self, collect: Collect, sources: list[str], *, gpu: bool) -> Iterator[FrameResult]:
        if self.workers is not None and self.workers < 1:
            raise UsageError(f"workers must be at least 1, not {self.workers}")
        with self._joined() as ray:
            workers = self.workers or int(ray.cluster_resources().get("GPU" if gpu else "CPU", 1))
            size = max(1, min(_SOURCES_IN_A_TASK, len(sources) // (4 * workers)))
            # As bytes, since file names need not be UTF-8 and a URL's password must not be logged.
            tasks = [
                {"task": pickle.dumps(sources[first : first + size])}
                for first in range(0, len(sources), size)
            ]
            data = ray.data.from_items(tasks, override_num_blocks=len(tasks))
            data.context.execution_options.preserve_order = True
            results = data.map(
                _Worker,
                fn_constructor_args=(collect, Path.cwd()),
                compute=ray.data.ActorPoolStrategy(size=workers),
                num_cpus=1,
                num_gpus=int(gpu),
            )
            for row in results.iter_rows():
                yield from pickle.loads(row["results"])

    @contextlib.contextmanager
    def _joined(self) -> Iterator[Any]:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        try:
            import ray
            import ray.data
        except ImportError:
            raise UsageError("this needs Ray: pip install 'firesight[ray]'") from None
        if ray.is_initialized():
            yield ray
            return
        if self.address is None:
            _start_on_loopback(ray)
        else:
            try:
                ray.init(self.address, logging_level=logging.ERROR)
            except (ConnectionError, ValueError) as error:
                raise UsageError(f"cannot join Ray: {error}") from None
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        try:
            yield ray
        finally:
            ray.shutdown()


def _start_on_loopback(ray: Any) -> None:
    """Ray runs any code that is sent to it, and on Linux it listens everywhere, even when it is
    given a loopback address. Only its switch for clusters, whatever its name says, stops that."""
    from unittest import mock

    from ray._private import ray_constants

    with (
        mock.patch.dict(os.environ, {ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0"}),
        mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
    ):
        ray.init("local", include_dashboard=False, logging_level=logging.ERROR)


class _Worker:
    """Lives as long as its process, so that the model is loaded once."""

    def __init__(self, collect: Collect, folder: Path) -> None:
        self._collect = collect
        with contextlib.suppress(OSError):  # relative paths then fail, each with its own error
            os.chdir(folder)

    def __call__(self, row: dict[str, bytes]) -> dict[str, bytes]:
        results = list(self._collect(pickle.loads(row["task"])))
        return {"results": pickle.dumps(results)}
