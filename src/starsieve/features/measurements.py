"""The features of one batch, computed when they are asked for, and only for the stars asked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from starsieve.arrays import Floats, Integers, Mask
from starsieve.curves import LightCurves
from starsieve.features.pooling import pool
from starsieve.features.registry import Batch, Group, groups_of
from starsieve.parallel import unlocked_cached_property
from starsieve.period import Periods, SearchSettings, find_periods

SEARCH = SearchSettings(keep_trends=True)


class Measurements:
    """Remembers each star's solution, and each group of features, once they have been asked for.

    `periods` stands in for the search where it is not NaN.
    """

    def __init__(
        self,
        curves: LightCurves,
        periods: Floats | None = None,
        settings: SearchSettings = SEARCH,
        n_jobs: int | None = None,
    ) -> None:
        self.curves, self.n_jobs = curves, n_jobs
        self.settings = replace(settings, keep_trends=True)  # a trend has features too
        given = np.full(len(curves), np.nan) if periods is None else np.asarray(periods, float)
        self.given_periods = np.where((given > 0) & np.isfinite(given), given, np.nan)
        self._values: dict[Group, tuple[Floats, Mask]] = {}
        self.solved = np.zeros(len(curves), bool)

    def columns(self, names: Sequence[str], stars: Mask) -> Floats:
        """A row for each of `stars`; NaN where a star cannot have a feature."""
        X = np.empty((np.count_nonzero(stars), len(names)))
        for group, source, target in _layout(tuple(names)):
            values = self._measured(group, stars)
            X[:, target] = (values if stars.all() else values[stars])[:, source]
        return X

    def known(self, name: str) -> Floats:
        """One feature of every star, NaN where nothing has asked for it yet."""
        ((group, source, _),) = _layout((name,))
        if group not in self._values:
            return np.full(len(self.curves), np.nan)
        return self._values[group][0][:, source].flatten()

    def solution(self, stars: Mask) -> Periods:
        """What the period search finds for these stars. None of them is searched twice."""
        if (asked := stars & ~self.solved).any():
            curves, known = self.curves.take(asked), self.given_periods[asked]
            found = find_periods(curves, n_jobs=self.n_jobs, known=known, settings=self.settings)
            self._solution.put(np.flatnonzero(asked), **vars(found))
            self.solved |= asked
        return self._solution.take(stars)

    def cautions(self, periods: Floats) -> Iterator[tuple[int, str]]:
        """Each star and phrase by which the search doubts its entry in `periods`.

        Twice or half the period that the search found is as doubtful. Another is not judged.
        """
        if (stars := self.solved & (periods > 0)).any():
            found = self.solution(stars)
            is_own = np.isclose(periods[stars] / found.period, [[0.5], [1], [2]]).sum(axis=0)
            for at, star in enumerate(np.flatnonzero(stars).tolist()):
                if is_own[at] and found.cautions[at]:
                    yield from ((star, phrase) for phrase in found.cautions[at].split("; "))

    @unlocked_cached_property
    def _solution(self) -> Periods:
        return Periods.empty(list(self.curves.ids), list(self.curves.status))

    @unlocked_cached_property
    def _pooled(self) -> LightCurves:
        return pool(self.curves)

    def _measured(self, group: Group, stars: Mask) -> Floats:
        if group not in self._values:
            usable = self.curves.usable if group.points == "main" else self.curves.all_bands.usable
            self._values[group] = np.full((len(stars), len(group.names)), np.nan), usable.copy()
        values, waiting = self._values[group]
        if (asked := stars & waiting).any():
            waiting &= ~asked
            inputs = self.columns(group.needs, asked)
            has_inputs = ~np.isnan(inputs).any(axis=1)
            asked[asked] = has_inputs
            curves = self._pooled if group.points == "pooled" else self.curves
            curves = curves if asked.all() else curves.take(asked)
            solution = partial(self.solution, asked)
            batch = Batch(curves, inputs[has_inputs], solution, self.settings, self.n_jobs)
            values[asked] = group.compute(batch)
        return values


@lru_cache(maxsize=64)
def _layout(names: tuple[str, ...]) -> list[tuple[Group, Integers | slice, Integers | slice]]:
    """For each group that is needed, which of its columns go to which of `names`."""
    layout = []
    for group in groups_of(names):
        target = [at for at, name in enumerate(names) if name in group.names]
        source = [group.names.index(names[at]) for at in target]
        layout.append((group, _as_index(source), _as_index(target)))
    return layout


def _as_index(places: list[int]) -> Integers | slice:
    """A slice if the places run in order, since NumPy copies by one many times faster."""
    first, last = places[0], places[-1] + 1
    return slice(first, last) if places == list(range(first, last)) else np.array(places)
