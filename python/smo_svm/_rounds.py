"""The client's part of a fit on Dask: it solves for the rows that it holds, and asks for more."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import dask
import numpy as np
from dask.base import annotate, compute
from dask.delayed import Delayed, delayed
from distributed import futures_of

from . import _native
from ._partition import Partition, Problem, Reply, Sample
from ._types import Array, Run

#: The rows that a round brings in: this many, or as many as there are support vectors.
LEAST_BATCH = 2000


def gather(tasks: list[Delayed]) -> list[Any]:
    # A model travels in the graph, where the scheduler can send it again if a worker is lost.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1PB"}):
        return list(compute(*tasks))


def at_home(method: Callable[..., Any], calls: list[tuple[Any, ...]]) -> list[Any]:
    """Calls `method` on each partition, by the worker that has it for as long as that one lives."""
    futures = futures_of([call[0] for call in calls])
    homes = futures[0].client.who_has(futures) if futures else {}
    tasks = []
    for partition, *arguments in calls:
        # Left to itself, Dask would as soon move a partition to a worker that has the model.
        home = list(homes.get(partition.key, ()))
        with annotate(workers=home, allow_other_workers=True) if home else nullcontext():
            tasks.append(delayed(method)(partition, *arguments))
    return gather(tasks)


class Rounds:
    """Ends when the KKT gap over all the partitions' rows is within the tolerance."""

    def __init__(self, partitions: list[Delayed], sizes: list[int], problem: Problem) -> None:
        self.problem = problem
        self.tolerance = problem.settings["tol"]
        ends = np.cumsum(sizes).tolist()
        parts = zip(partitions, sizes, ends, strict=True)
        self.parts = [(part, end - size, end) for part, size, end in parts if size > 0]
        self.shared = delayed(problem, traverse=False)
        share = LEAST_BATCH / ends[-1]
        calls = [(part, self.shared, first, share) for part, first, _ in self.parts]
        self.held = Sample.joined(at_home(Partition.first_sample, calls))
        self.dropped: Array = np.empty(0, np.int64)
        self.violators = np.array([end - first for _, first, end in self.parts])
        self.count, self.rows_sent = 0, len(self.held)

    def solve(self, run: Run) -> tuple[bool, str | None]:
        """Sets `model`, `support`, `steps` and `gap`. Returns how `_native.fit` fell short."""
        threads, progress = run
        settings = {**self.problem.settings, "tol": self.tolerance / 2}
        self.steps: Any = 0
        start = None
        while True:
            self.model, is_cut_short, shortfall = _native.fit(
                self.held.data(), settings, (threads, None), start
            )
            self.support = self.held.ids[self.model.support_rows]
            self.steps += self.model.steps
            replies = self._check()
            extremes = np.max([reply.extremes for reply in replies], axis=0)
            self.gap = max(float(extremes.sum(axis=1).max()), 0.0)
            if self.gap <= self.tolerance or is_cut_short or not self.violators.any():
                return is_cut_short, shortfall if self.gap > self.tolerance else None
            if progress:
                progress(len(self.support) / (len(self.support) + self.violators.sum()))
            self.held = Sample.joined([self._kept(threads), *(reply.sample for reply in replies)])
            start = self.model

    def _batch(self) -> int:
        return max(LEAST_BATCH, len(self.support))

    def _check(self) -> list[Reply]:
        # Half of a batch goes where the violators were last time.
        shares = (self.violators / self.violators.sum() + 1 / len(self.parts)) / 2
        model, calls = delayed(self.model, traverse=False), []
        for (part, first, end), share in zip(self.parts, shares, strict=True):
            held = self.held.ids[slice(*np.searchsorted(self.held.ids, [first, end]))]
            vectors = np.flatnonzero((first <= self.support) & (self.support < end))
            support, most = (self.support[vectors], vectors), int(np.ceil(share * self._batch()))
            calls.append((part, self.shared, first, model, held, support, most))
        replies: list[Reply] = at_home(Partition.check, calls)
        self.violators = np.array([reply.violators for reply in replies])
        self.count += 1
        self.rows_sent += sum(len(reply.sample) for reply in replies)
        return replies

    def _kept(self, threads: int) -> Sample:
        """The support vectors, and a batch of the rows that are nearest to being ones."""
        rows = self.model.support_rows.astype(np.int64)
        support = (rows, np.arange(len(rows)))
        nearness, _ = self.model.violations(
            self.held.data(), support, self.problem.settings, (threads, None)
        )
        # No row is dropped twice, so the rounds cannot go in circles.
        is_kept = np.isin(self.held.ids, self.dropped)
        is_kept[rows] = True
        others = np.flatnonzero(~is_kept)
        is_kept[others[np.argsort(-nearness[others])[: self._batch()]]] = True
        self.dropped = np.union1d(self.dropped, self.held.ids[~is_kept])
        return self.held[np.flatnonzero(is_kept)]
