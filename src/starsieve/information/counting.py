"""The counting core: entropies, in bits, from popcounts of bit planes and a table of n log n."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from starsieve.arrays import Array, Floats, Index, Integers, Mask
from starsieve.compiled import bare_kernel, hot_step, inlined, kernel, step
from starsieve.information.planes import Planes, RowBits, offsets
from starsieve.parallel import blocks, thread_map

TIE = 1e-12  # scores this close differ by rounding alone
_WORDS_AT_ONCE = 2**20


class _Packed(NamedTuple):
    """What the kernels read. Unsigned positions spare them the check for negative ones."""

    bits: Array
    starts: Array  # column c owns the planes from starts[c] to starts[c + 1]
    counts: Integers  # rows by plane and class
    class_words: Array
    class_sizes: Integers
    n_log_n: Integers  # in fixed point, whose sums are quick and the same in any order
    unit: float  # the bits a row that one step of it stands for


def n_log_n_table(n_rows: int) -> Floats:
    return _n_log_n(np.arange(n_rows + 1))


class Counter:
    """Entropies of columns X, alone or with a column Z and the class Y.

    A missing cell counts as one more level, except in `entropies_sharing_missing`.

    Parameters
    ----------
    planes : Planes
    layout : RowBits
        Both as `discretize` makes them.
    n_jobs : int, optional

    Attributes
    ----------
    h_x, h_xy, relevance : ndarray
        H(X), H(X,Y) and I(X;Y) of each column, in bits.
    h_y : float
    varying : ndarray
        The columns with more than one level.
    """

    def __init__(self, planes: Planes, layout: RowBits, n_jobs: int | None = None) -> None:
        self._planes, self._n_jobs = planes, n_jobs
        self._n_rows = len(layout.places)
        counts = np.empty((len(planes.bits), len(layout.class_sizes)), np.int64)
        n_log_n = n_log_n_table(self._n_rows)
        unit = max(n_log_n[-1], 1) / 2**60
        self._packed = _Packed(
            planes.bits,
            offsets(np.append(planes.n_planes, 0)).astype(np.uint64),  # and a constant column
            counts,
            layout.class_words.astype(np.uint64),
            layout.class_sizes,
            np.rint(n_log_n / unit).astype(np.int64),
            unit / self._n_rows,
        )
        _count_classes(self._packed)
        side = int(planes.n_planes.max()) + 1
        self._table = np.empty((side + 1, side), np.int64)  # each thread counts in a copy
        self.n_columns = len(planes.n_planes)
        self.varying = np.flatnonzero(planes.n_planes)
        self.h_y = float(np.log2(self._n_rows) - _n_log_n(layout.class_sizes).sum() / self._n_rows)
        h_x, self.h_xy = self.joint_entropies(np.arange(self.n_columns), self.n_columns)
        self.h_x = without_noise(h_x)
        self.relevance = without_noise(self.h_x + self.h_y - self.h_xy)

    @property
    def cost_of_a_pair(self) -> float:
        """Roughly the nanoseconds that two typical columns take to count against each other."""
        levels = 1 + len(self._packed.bits) / max(len(self.varying), 1)
        return 2.5 * levels**2 * (len(self._packed.class_sizes) + self._packed.bits.shape[1] / 16)

    def entropies_sharing_missing(self) -> tuple[Floats, Floats]:
        """H(X) and H(X,Y), with each class's missing cells shared among the levels by size."""
        counts = self._packed.counts.astype(float)
        remaining = self._remaining(counts)
        gappy = np.flatnonzero(self._planes.has_missing)
        last_planes = self._packed.starts[gappy + 1] - 1
        missing = np.zeros_like(remaining)
        missing[gappy], counts[last_planes] = counts[last_planes], 0
        missing /= self._n_rows - missing.sum(axis=1, keepdims=True)
        counts += counts.sum(axis=1, keepdims=True) * np.repeat(missing, self._planes.n_planes, 0)
        remaining += remaining.sum(axis=1, keepdims=True) * missing
        return self._entropies(counts, remaining)

    def joint_entropies(self, columns: Integers, z: int) -> tuple[Floats, Floats]:
        """H(X,Z) and H(X,Z,Y) for each X of `columns`."""
        return self._against(self._packed, columns, z)

    def pair_entropies(self, columns: Integers, z: int) -> Floats:
        """H(X,Z) alone, which is quicker."""
        return self._against(self._without_classes, columns, z)[0]

    @cached_property
    def _without_classes(self) -> _Packed:
        packed = self._packed
        return packed._replace(
            counts=packed.counts.sum(axis=1, keepdims=True),
            class_words=packed.class_words[[0, -1]],
            class_sizes=packed.class_sizes.sum(keepdims=True),
        )

    def _against(self, packed: _Packed, columns: Integers, z: int) -> tuple[Floats, Floats]:
        h_xz, h_xzy = np.empty(len(columns)), np.empty(len(columns))

        def count(part: slice) -> None:
            _joint_entropies(packed, columns[part], z, self._table.copy(), h_xz[part], h_xzy[part])

        size = _WORDS_AT_ONCE // (packed.bits.shape[1] + 32) + 1
        thread_map(count, blocks(len(columns), size), self._n_jobs)
        return h_xz, h_xzy

    def uncertainties_sharing_missing(self, columns: Integers, z: int) -> Floats:
        """SU(X,Z) for each varying X of `columns`, with missing cells shared among the levels."""
        h_x, has_missing = self.h_x, self._planes.has_missing
        uncertainties = 2 - 2 * self.pair_entropies(columns, z) / (h_x[columns] + h_x[z])
        if (gappy := has_missing[columns] | has_missing[z]).any():
            uncertainties[gappy] = _shared_uncertainties(
                self._packed, has_missing, columns[gappy], z, self._table.copy()
            )
        return uncertainties

    def conditional_minima(self, columns: Integers, depth: int) -> tuple[Integers, Floats, int]:
        """Pick `depth` of the varying `columns`, each of the largest min(I(X;Y), I(X;Y|Z picked)).

        The earlier wins a tie. Returns the picks, their scores, and how many tied with the last.
        """
        picks, scores = np.empty(depth, np.int64), np.empty(depth)
        bounds, table = self.relevance[columns], self._table.copy()
        h_y_given, n_seen = self.h_xy - self.h_x, np.zeros(len(columns), np.int64)
        n_tied = _conditional_minima(
            self._packed, columns, bounds, h_y_given, table, picks, scores, n_seen
        )
        return picks, without_noise(scores), n_tied

    def _by_column(self, by_plane: Array) -> Array:
        sums = np.zeros((self.n_columns, *by_plane.shape[1:]), by_plane.dtype)
        sums[self.varying] = np.add.reduceat(by_plane, self._packed.starts[self.varying].view(int))
        return sums

    def _remaining(self, counts: Array) -> Array:
        """Each column's rows, by class, in the level that has no plane."""
        return self._packed.class_sizes - self._by_column(counts)

    def _entropies(self, counts: Array, remaining: Array) -> tuple[Floats, Floats]:
        ones = np.ones(counts.shape[1])  # a product sums short rows faster than sum() does
        x = self._by_column(_n_log_n(counts @ ones)) + _n_log_n(remaining @ ones)
        xy = self._by_column(_n_log_n(counts) @ ones) + _n_log_n(remaining) @ ones
        most = np.log2(self._n_rows)
        return without_noise(most - x / self._n_rows), most - xy / self._n_rows


def without_noise(scores: Floats) -> Floats:
    """Set to zero the scores that differ from it by rounding alone.

    Parameters
    ----------
    scores : ndarray

    Returns
    -------
    ndarray

    Examples
    --------
    >>> without_noise(np.array([-1e-16, 0.5])).tolist()
    [0.0, 0.5]
    """
    return np.where(np.abs(scores) > TIE, scores, 0.0)


def _n_log_n(counts: Array) -> Floats:
    return counts * np.log2(np.maximum(counts, 1e-300))


def _popcount_code(typing_context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, _, given: builder.ctpop(given[0])


_popcount: Any = intrinsic(_popcount_code)


@kernel
def _count_classes(packed: _Packed) -> None:
    for plane in range(len(packed.bits)):
        for c in range(len(packed.class_sizes)):
            count = 0
            for word in range(packed.class_words[c], packed.class_words[c + 1]):
                count += _popcount(packed.bits[plane, word])
            packed.counts[plane, c] = count


@step
def _joint_entropy(packed: _Packed, x: int, z: int, table: Integers) -> tuple[float, float]:
    """H(X,Z) and H(X,Z,Y). Only pairs of planes are counted; the other cells are differences."""
    bits, starts, counts, class_words, class_sizes, n_log_n, unit = packed
    one = np.uint64(1)
    x0, z0 = starts[x], starts[z]
    nx, nz = starts[x + 1] - x0, starts[z + 1] - z0
    rest = nx + one  # the row of `table` that holds one class's rows in X's level without a plane
    for i in range(rest):
        for j in range(nz + one):
            table[i, j] = 0
    xz = xzy = 0
    for c in range(np.uint64(len(class_sizes))):
        in_neither = class_sizes[c]
        for j in range(nz):
            table[rest, j] = counts[z0 + j, c]
            in_neither -= counts[z0 + j, c]
        for i in range(nx):
            in_x_alone = counts[x0 + i, c]
            for j in range(nz):
                in_both = _in_both(bits, x0 + i, z0 + j, class_words[c], class_words[c + one])
                xzy += n_log_n[np.uint64(in_both)]
                table[i, j] += in_both
                table[rest, j] -= in_both
                in_x_alone -= in_both
            xzy += n_log_n[np.uint64(in_x_alone)]
            table[i, nz] += in_x_alone
            in_neither -= in_x_alone
        table[rest, nz] = in_neither
        for j in range(nz + one):
            xzy += n_log_n[np.uint64(table[rest, j])]
            table[nx, j] += table[rest, j]
    for i in range(rest):
        for j in range(nz + one):
            xz += n_log_n[np.uint64(table[i, j])]
    most = n_log_n[len(n_log_n) - 1]
    return (most - xz) * unit, (most - xzy) * unit


@hot_step
def _pair_entropy(packed: _Packed, x: int, z: int, table: Integers) -> tuple[float, float]:
    """`_joint_entropy`, in registers for the usual columns, which have at most three levels."""
    bits, starts, counts, class_words, class_sizes, n_log_n, unit = packed
    one, x0, z0 = np.uint64(1), starts[x], starts[z]
    nx, nz = starts[x + 1] - x0, starts[z + 1] - z0
    if not (0 < nx <= 2 and 0 < nz <= 2):
        return _joint_entropy(packed, x, z, table)
    x1, z1 = x0 + nx - one, z0 + nz - one
    has_x1, has_z1 = int(nx == 2), int(nz == 2)  # a plane that is not there counts 0
    xzy = all_00 = all_01 = all_10 = all_11 = all_x0 = all_x1 = all_z0 = all_z1 = 0
    for c in range(np.uint64(len(class_sizes))):
        n00 = n01 = n10 = n11 = 0
        if has_x1 or has_z1:
            for word in range(class_words[c], class_words[c + one]):
                n00 += _popcount(bits[x0, word] & bits[z0, word])
                n01 += _popcount(bits[x0, word] & bits[z1, word])
                n10 += _popcount(bits[x1, word] & bits[z0, word])
                n11 += _popcount(bits[x1, word] & bits[z1, word])
            n01, n10, n11 = n01 * has_z1, n10 * has_x1, n11 * has_x1 * has_z1
        else:
            n00 = _in_both(bits, x0, z0, class_words[c], class_words[c + one])
        in_x, in_z = (
            (counts[x0, c], counts[x1, c] * has_x1),
            (counts[z0, c], counts[z1, c] * has_z1),
        )
        xzy += _nine_cells(n_log_n, (n00, n01, n10, n11), in_x, in_z, class_sizes[c])
        all_00, all_01, all_10, all_11 = all_00 + n00, all_01 + n01, all_10 + n10, all_11 + n11
        all_x0, all_x1 = all_x0 + in_x[0], all_x1 + in_x[1]
        all_z0, all_z1 = all_z0 + in_z[0], all_z1 + in_z[1]
    n_rows, in_both = len(n_log_n) - 1, (all_00, all_01, all_10, all_11)
    xz = _nine_cells(n_log_n, in_both, (all_x0, all_x1), (all_z0, all_z1), n_rows)
    return (n_log_n[n_rows] - xz) * unit, (n_log_n[n_rows] - xzy) * unit


@hot_step
def _nine_cells(n_log_n: Integers, in_both: Any, in_x: Any, in_z: Any, size: int) -> int:
    """The sum of n log n over a table of three by three, from four of its cells and its margins."""
    n00, n01, n10, n11 = in_both
    n20, n21 = in_z[0] - n00 - n10, in_z[1] - n01 - n11
    n02, n12, n22 = in_x[0] - n00 - n01, in_x[1] - n10 - n11, size - in_x[0] - in_x[1] - n20 - n21
    total = 0
    for count in (n00, n01, n02, n10, n11, n12, n20, n21, n22):
        total += n_log_n[np.uint64(count)]
    return total


@hot_step
def _in_both(bits: Array, x: Index, z: Index, start: Index, stop: Index) -> int:
    """The rows that two planes share in these words."""
    if stop - start == np.uint64(1):  # a small class is spared the setting up of SIMD
        return _popcount(bits[x, start] & bits[z, start])
    count = 0
    for word in range(start, stop):
        count += _popcount(bits[x, word] & bits[z, word])
    return count


@bare_kernel
def _joint_entropies(
    packed: _Packed, columns: Integers, z: int, table: Integers, h_xz: Floats, h_xzy: Floats
) -> None:
    for at in range(len(columns)):
        h_xz[at], h_xzy[at] = _pair_entropy(packed, columns[at], z, table)


@bare_kernel
def _conditional_minima(
    packed: _Packed,
    columns: Integers,
    bounds: Floats,
    h_y_given: Floats,
    table: Integers,
    picks: Integers,
    scores: Floats,
    n_seen: Integers,
) -> int:
    """A minimum only falls, so a column is updated only while it could still be the best."""
    n_tied = 0
    for n_picked in range(len(picks)):
        best, best_score, is_last = 0, -1.0, n_picked == len(picks) - 1
        for at in range(len(columns)):
            # The last round also counts ties, unless they are at zero, where every bound ends.
            least = best_score + (-TIE if is_last and best_score > TIE else TIE)
            while bounds[at] > least and n_seen[at] < n_picked:
                z = picks[n_seen[at]]
                h_xz, h_xzy = _pair_entropy(packed, columns[at], z, table)
                bounds[at] = min(bounds[at], h_y_given[z] + h_xz - h_xzy)
                n_seen[at] += 1
            if bounds[at] > best_score + TIE:
                best, best_score, n_tied = at, bounds[at], 0
            elif bounds[at] > best_score - TIE:
                n_tied += 1
        picks[n_picked], scores[n_picked] = columns[best], best_score
        bounds[best] = -np.inf
    return n_tied


@kernel
def _shared_uncertainties(
    packed: _Packed, has_missing: Mask, columns: Integers, z: int, table: Integers
) -> Floats:
    """As in Weka's CFS, a missing cell goes to the levels by size, and two to the pairs."""
    uncertainties = np.zeros(len(columns))
    n_rows = len(packed.n_log_n) - 1
    for at, x in enumerate(columns):
        _joint_entropy(packed, x, z, table)
        nx, nz = (
            np.int64(packed.starts[x + 1] - packed.starts[x]),
            np.int64(packed.starts[z + 1] - packed.starts[z]),
        )
        # Move each column's missing cells, its last plane or else none, behind its levels.
        counts = np.zeros((nx + 2, nz + 2))
        for i in range(nx + 1):
            for j in range(nz + 1):
                row = nx + 1 if has_missing[x] and i == nx - 1 else i
                counts[row, nz + 1 if has_missing[z] and j == nz - 1 else j] = table[i, j]
        x_sizes, z_sizes = counts[:-1].sum(axis=1), counts[:, :-1].sum(axis=0)
        n_x, n_z, n_both = x_sizes.sum(), z_sizes.sum(), counts[:-1, :-1].sum()
        if not n_both:
            continue
        h_xz, x_shares, z_shares = 0.0, np.zeros(nx + 1), np.zeros(nz + 1)
        for i in range(nx + 1):
            for j in range(nz + 1):
                count = counts[i, j] * (1 + counts[-1, -1] / n_both)
                count += x_sizes[i] / n_x * counts[-1, j] + z_sizes[j] / n_z * counts[i, -1]
                x_shares[i] += count / n_rows
                z_shares[j] += count / n_rows
                h_xz += _surprise(count / n_rows)
        h_apart = sum([_surprise(share) for share in np.append(x_shares, z_shares)])
        uncertainties[at] = 2 - 2 * h_xz / h_apart if h_apart > TIE else 0.0
    return uncertainties


@inlined
def _surprise(share: float) -> float:
    return -share * np.log2(share) if share > 0 else 0.0
