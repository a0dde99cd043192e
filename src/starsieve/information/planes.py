"""Columns of categories as bit planes, and the two ways of packing them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from starsieve.arrays import Array, Floats, Integers, Mask
from starsieve.compiled import kernel


class RowBits(NamedTuple):
    """Where each row's bit lies. A class owns whole words, so counting by class costs nothing."""

    places: Integers  # the bit of each row
    rows: Integers  # the row of each bit, by word; -1 where a class's last word is not full
    class_words: Integers  # class c owns the words from class_words[c] to class_words[c + 1]
    class_sizes: Integers

    @classmethod
    def of(cls, y: Integers) -> "RowBits":
        sizes = np.bincount(y)
        class_words = offsets((sizes + 63) // 64)
        order = np.argsort(y, kind="stable")
        places = np.empty(len(y), np.int64)
        places[order] = np.arange(len(y)) + (64 * class_words - offsets(sizes))[y[order]]
        rows = np.full(64 * class_words[-1], -1)
        rows[places] = np.arange(len(y))
        return cls(places, rows.reshape(-1, 64), class_words, sizes)


class Planes(NamedTuple):
    """One plane for each level of a column but one, which holds the remaining rows.

    If a column has missing cells, they are its last plane. A constant column has no plane.
    """

    bits: Array  # uint64, planes by words
    n_planes: Integers  # by column
    has_missing: Mask

    @classmethod
    def join(cls, parts: Sequence["Planes"]) -> "Planes":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def offsets(counts: Integers) -> Integers:
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def as_small_integers(X: Array) -> Array | None:
    """`X` as int8 in its own memory order, or None if that would change a cell."""
    if X.dtype.itemsize == 1 and (X.dtype.kind != "u" or X.max() < 128):
        return X.view(np.int8)
    if X.dtype.char not in "hHiIlqfd" or not X.dtype.isnative:
        return None
    cells = X.ravel("A")
    small = np.empty(len(cells), np.int8)
    if not _narrow(cells, small):
        return None
    return small.reshape(X.shape, order="F" if np.isfortran(X) else "C")


@kernel
def _narrow(cells: Array, small: Array) -> bool:
    for start in range(0, len(cells), 4096):
        wide, narrow = cells[start : start + 4096], small[start : start + 4096]
        changed = False
        for at in range(len(wide)):
            value = wide[at]
            whole = np.int32(value if -128 <= value <= 127 else 0)
            narrow[at] = whole
            changed |= whole != value
        if changed:
            return False
    return True


def pack_integers(X: Array, low: Array, n_planes: Integers, layout: RowBits) -> Planes:
    """Pack int8 columns whose levels are `low`, `low + 1` and so on, reading memory in order."""
    starts = offsets(n_planes)
    bits = np.empty((starts[-1], len(layout.rows)), np.uint64)
    if np.isfortran(X):
        _pack_by_column(X.T, low, starts, layout.places.astype(np.uint32), bits)
    else:
        _pack_by_row(np.ascontiguousarray(X), low, starts, n_planes.max(), layout.rows, bits)
    return Planes(bits, n_planes, np.zeros(len(n_planes), bool))


@kernel
def _pack_by_row(
    X: Array, low: Array, starts: Integers, most_planes: int, rows: Integers, bits: Array
) -> None:
    """Eight rows fill a byte for each column, so a SIMD step takes 32 columns or more."""
    n_columns = X.shape[1]
    eighths, packed = np.empty(n_columns, np.uint8), np.empty((8, n_columns), np.uint64)
    for plane in range(most_planes):
        wanted = low + np.int8(plane + 1)
        for first in range(0, len(rows), 8):  # so many words fill a line of the cache
            n_words = min(8, len(rows) - first)
            for word in range(n_words):
                marks = packed[word]
                for column in range(n_columns):
                    marks[column] = 0
                for byte in range(8):
                    for column in range(n_columns):
                        eighths[column] = 0
                    for bit in range(8):
                        row = rows[first + word, 8 * byte + bit]
                        if row >= 0:
                            cells, mark = X[row], np.uint8(1 << bit)
                            for column in range(n_columns):
                                is_level = cells[column] == wanted[column]
                                eighths[column] |= mark if is_level else np.uint8(0)
                    for column in range(n_columns):
                        marks[column] |= np.uint64(eighths[column]) << np.uint64(8 * byte)
            for column in range(n_columns):
                place = starts[column] + plane
                if place < starts[column + 1]:
                    for word in range(n_words):
                        bits[place, first + word] = packed[word, column]


def _equal_bits_code(typing_context: Any, cells: Any, level: Any) -> Any:
    """Bit i says whether byte i of `cells` equals `level`. LLVM makes no SIMD of such a loop."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        bytes_64 = ir.VectorType(ir.IntType(8), 64)
        data = context.make_array(signature.args[0])(context, builder, given[0]).data
        loaded = builder.load(builder.bitcast(data, bytes_64.as_pointer()), align=1)
        first = builder.insert_element(bytes_64(None), given[1], ir.IntType(32)(0))
        levels = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), 64)(None))
        return builder.bitcast(builder.icmp_signed("==", loaded, levels), ir.IntType(64))

    return types.uint64(cells, types.int8), generate


_equal_bits: Any = intrinsic(_equal_bits_code)


@kernel
def _pack_by_column(
    columns: Array, low: Array, starts: Integers, places: Array, bits: Array
) -> None:
    levels = np.zeros(64 * bits.shape[1], np.int8)
    by_word = levels.reshape(-1, 64)
    for column in range(len(columns)):
        cells, lowest = columns[column], low[column]
        for row in range(len(cells)):
            levels[places[row]] = cells[row] - lowest
        for plane in range(starts[column], starts[column + 1]):
            level = np.int8(plane + 1 - starts[column])
            for word in range(len(by_word)):
                bits[plane, word] = _equal_bits(by_word[word], level)


def pack_sorted(
    values: Floats, rows: Integers, ends: Integers, cuts: Floats, n_cuts: Integers, layout: RowBits
) -> Planes:
    """Bin and pack the fields of a `SortedColumns`. A value equal to a cut is in the lower bin."""
    last_cells = np.append(0, values)[ends[1:]]
    has_missing = (np.diff(ends) > 0) & np.isnan(last_cells) & (n_cuts > 0)
    n_planes = n_cuts + has_missing
    bits = np.zeros((n_planes.sum(), len(layout.rows)), np.uint64)
    _pack_sorted(values, rows, ends, cuts, offsets(n_cuts), offsets(n_planes), layout.places, bits)
    return Planes(bits, n_planes, has_missing)


@kernel
def _pack_sorted(
    values: Floats,
    rows: Integers,
    ends: Integers,
    cuts: Floats,
    cut_starts: Integers,
    starts: Integers,
    places: Integers,
    bits: Array,
) -> None:
    for column in range(len(ends) - 1):
        own = cuts[cut_starts[column] : cut_starts[column + 1]]
        if len(own) == 0:
            continue
        # The bin of zero is the one without a plane, so cells that are left out need no bit.
        zero_bin = level = 0
        for cut in own:
            zero_bin += cut < 0
        for cell in range(ends[column], ends[column + 1]):
            while level < len(own) and values[cell] > own[level]:
                level += 1
            if np.isnan(values[cell]):
                level = len(own) + 1
            if level != zero_bin:
                plane, place = starts[column] + level - (level > zero_bin), places[rows[cell]]
                bits[plane, place >> 6] |= np.uint64(1) << np.uint64(place & 63)
