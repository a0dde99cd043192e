"""The tree grower's compiled core, in one file since kernels can call only their own file's.

A column is studied in two steps. `_tally` makes a table of the node's weight by code and class,
putting the codes in order without a sort. `_rate` then searches that table alone,
so dense, sparse, numeric and nominal columns share every criterion. Nothing here allocates.
"""

from typing import Any

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.compiled import bare_kernel, hot_step, step
from starsieve.trees.instructions import lowest_bit, prefetch
from starsieve.trees.ranks import Ranks
from starsieve.trees.records import (
    ENTROPY,
    GINI,
    LEAF,
    MISSING,
    NO_BRANCH,
    NO_TABLE,
    Ballot,
    Bench,
    Grown,
    Rules,
    Waiting,
)

NO_SPLIT = -1.0
OUT_OF_ROOM = -1
# Gains closer than this share of the node's weight are tied, and the first one wins.
TIE = 1e-9
# Sums of fractions may fall this far short of `min_leaf`.
ROUNDING = 1 - 1e-7
# A fragment of a row below this share of `min_leaf` is not divided again.
SMALLEST_FRAGMENT = 1e-3
ONE = np.uint64(1)


@bare_kernel
def grow_tree(
    ranks: Ranks,
    rules: Rules,
    bench: Bench,
    ballot: Ballot,
    weights: Floats,
    waiting: Waiting,
    tree: Grown,
) -> tuple[int, int]:
    """Fill `tree`. Return its numbers of nodes and of levels, or OUT_OF_ROOM."""
    size = 0
    for row in range(len(weights)):
        waiting.rows[size], waiting.weights[size], bench.weight_of_row[row] = row, weights[row], 0.0
        size += weights[row] > 0
    waiting.nodes[0, 0], waiting.nodes[0, 1], waiting.nodes[0, 2] = 0, 0, size

    n_nodes, n_levels, n_waiting = 1, 0, 1
    while n_waiting > 0:
        n_waiting -= 1
        node, depth = waiting.nodes[n_waiting, 0], waiting.nodes[n_waiting, 1]
        start = waiting.nodes[n_waiting - 1, 2] if n_waiting > 0 else 0
        size = waiting.nodes[n_waiting, 2] - start
        mixed = _enter(bench, waiting.rows, waiting.weights, start, size)
        for label in range(len(bench.totals)):
            tree.counts[node, label] = bench.totals[label]

        may_split = mixed and depth < rules.max_depth
        column = _choose_column(ranks, rules, bench, ballot, size) if may_split else LEAF
        tree.column[node], tree.high[node], n_bins = LEAF, 0, 0
        if column != LEAF:
            if n_levels + ranks.n_levels[column] > len(tree.branch_of_level):
                return OUT_OF_ROOM, 0
            n_bins = _record_split(ranks, rules, bench, size, column, tree, node, n_levels)
        if n_bins > 0:
            n_levels += ranks.n_levels[column]
            n_branches = tree.n_branches[node]
            tree.column[node], tree.child[node] = column, n_nodes
            tree.fallback[node] = _weigh_branches(bench, n_bins, n_branches)
            fits = _deal_rows(rules, bench, size, n_branches, tree.fallback[node], waiting, start)
            if not fits or n_nodes + n_branches > len(tree.column):
                return OUT_OF_ROOM, 0
            for branch in range(n_branches):
                waiting.nodes[n_waiting, 0] = n_nodes
                waiting.nodes[n_waiting, 1] = depth + 1
                waiting.nodes[n_waiting, 2] = bench.branch_ends[branch]
                n_nodes, n_waiting = n_nodes + 1, n_waiting + 1
        for at in range(size):
            bench.weight_of_row[bench.rows[at]] = 0.0
    return n_nodes, n_levels


@bare_kernel
def split_every_column(
    ranks: Ranks, rules: Rules, bench: Bench, rows: Integers, weights: Floats, splits: Grown
) -> None:
    """Record each column's best split of these rows, as the entry of `splits` with its number."""
    n_levels = 0
    _enter(bench, rows, weights, 0, len(rows))
    for column in range(len(ranks.n_levels)):
        _record_split(ranks, rules, bench, len(rows), column, splits, column, n_levels)
        n_levels += ranks.n_levels[column]


@step
def _enter(bench: Bench, rows: Integers, weights: Floats, start: int, size: int) -> bool:
    """Put a node's rows on the bench, and tell whether they are of several classes."""
    mixed = False
    for label in range(len(bench.totals)):
        bench.totals[label] = 0.0
    for at in range(size):
        row, weight = rows[start + at], weights[start + at]
        bench.rows[at], bench.labels[at], bench.weights[at] = row, bench.y[row], weight
        bench.weight_of_row[row] = weight
        bench.totals[bench.y[row]] += weight
        mixed |= bench.labels[at] != bench.labels[0]
    return mixed


# Choosing a column


@step
def _choose_column(ranks: Ranks, rules: Rules, bench: Bench, ballot: Ballot, size: int) -> int:
    """The best of the columns tried. Draws go on past `n_tried` until one can split the node."""
    n_columns = len(ballot.columns)
    total = _weight(bench.totals, 0, bench.class_weights)
    best, best_gain = LEAF, NO_SPLIT
    for turn in range(rules.n_tried):
        _draw_column(ranks, ballot, turn)
    for turn in range(n_columns):
        if 0 < rules.n_tried <= turn:
            if best != LEAF:
                break
            _draw_column(ranks, ballot, turn)
        column = ballot.columns[turn]
        by_row = not ranks.sparse or ranks.starts[column + 1] - ranks.starts[column] > 16 * size
        n_bins = _tally(ranks, bench, size, column, by_row)
        gain, split_information, _ = _rate(rules, bench, n_bins, ranks.n_levels[column] > 0)
        if rules.c45:
            ballot.gains[column] = gain / total if gain >= 0 else NO_SPLIT
            ballot.ratios[column] = gain / split_information
        elif gain >= 0 and (best == LEAF or gain > best_gain + TIE * total):
            best, best_gain = column, gain
    return _best_gain_ratio(ranks.n_levels, ballot, len(bench.y)) if rules.c45 else best


@step
def _best_gain_ratio(n_levels: Integers, ballot: Ballot, n_rows: int) -> int:
    """The highest ratio among the columns of at least average gain.

    Columns with very many levels gain by chance, and set the average only if there are no others.
    """
    many = 0.3 * n_rows
    all_many = True
    for levels in n_levels:
        all_many &= levels >= many
    total, count = 0.0, 0
    for column in range(len(n_levels)):
        if ballot.gains[column] >= 0 and (all_many or n_levels[column] < many):
            total, count = total + ballot.gains[column], count + 1
    best, best_ratio = LEAF, 0.0
    for column in range(len(n_levels) if count else 0):
        enough = ballot.gains[column] >= max(total / count - 1e-3, 0.0)
        if enough and ballot.ratios[column] > best_ratio + 1e-6:
            best, best_ratio = column, ballot.ratios[column]
    return best


@hot_step
def _draw_column(ranks: Ranks, ballot: Ballot, turn: int) -> None:
    """Swap a random untried column into this turn, by Knuth's 64-bit congruential generator.

    On a wide table the wait for memory rivals the search, so the column's start is fetched ahead.
    """
    state = ballot.state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    other = turn + (np.int64(state >> np.uint64(33)) * (len(ballot.columns) - turn) >> 31)
    column = ballot.columns[other]
    ballot.columns[other], ballot.columns[turn] = ballot.columns[turn], column
    ballot.state[0] = state
    prefetch(ranks.n_levels, column)
    prefetch(ranks.n_codes, column)
    start = ranks.starts[column]
    for at in range(start, min(ranks.starts[column + 1], start + 256), 24):
        prefetch(ranks.codes, at)


# Tallying a column


@hot_step
def _tally(ranks: Ranks, bench: Bench, size: int, column: int, by_row: Any) -> int:
    """Fill `bins` with the node's codes in rising order and `table` with their class weights.

    Bin 0 is always that of the missing cells. Return the number of bins. A sparse column may be
    read `by_row`, which leaves each row's code in `codes`, or by its stored cells.
    """
    labels, weights = bench.labels, bench.weights
    if by_row:
        _read_codes(ranks, bench, size, column)
    else:
        size = _read_stored_cells(ranks, bench, column)
        labels, weights = bench.sparse_labels, bench.sparse_weights

    n_codes, n_classes = ranks.n_codes[column], np.uint64(len(bench.totals))
    crowded = n_codes <= 6 * size
    n_bins = (
        _list_by_marks(bench, size, n_codes) if crowded else _list_by_bits(bench, size, n_codes)
    )
    for cell in range(n_bins * len(bench.totals)):
        bench.table[cell] = 0.0
    for at in range(size):
        bench.table[bench.bin_of_code[bench.codes[at]] * n_classes + labels[at]] += weights[at]
    return n_bins


@hot_step
def _list_by_marks(bench: Bench, size: int, n_codes: int) -> int:
    """List the codes in use by a look at every possible one: best when many are in use."""
    bench.marks[MISSING] = 1
    for at in range(size):
        bench.marks[bench.codes[at]] = 1
    n_bins = np.uint64(0)
    for code in range(n_codes):
        bench.bins[n_bins], bench.bin_of_code[code] = code, n_bins
        n_bins += bench.marks[code]
        bench.marks[code] = 0
    return int(np.int64(n_bins))


@hot_step
def _list_by_bits(bench: Bench, size: int, n_codes: int) -> int:
    """List the codes in use through a bit for each, and a bit for each word of those."""
    bench.bits[0] = bench.words[0] = ONE << np.uint64(MISSING)
    for at in range(size):
        code = np.uint64(bench.codes[at])
        word = code >> np.uint64(6)
        bench.bits[word] |= ONE << (code & np.uint64(63))
        bench.words[word >> np.uint64(6)] |= ONE << (word & np.uint64(63))
    n_bins = 0
    for group in range((n_codes >> 12) + 1):
        words, bench.words[group] = bench.words[group], 0
        while words:
            word = np.uint64(group * 64) + lowest_bit(words)
            words &= words - ONE
            bits, bench.bits[word] = bench.bits[word], 0
            while bits:
                code = word * np.uint64(64) + lowest_bit(bits)
                bits &= bits - ONE
                bench.bins[n_bins], bench.bin_of_code[code] = code, n_bins
                n_bins += 1
    return n_bins


@hot_step
def _read_codes(ranks: Ranks, bench: Bench, size: int, column: int) -> None:
    """Fill `codes` with the column's code for each row of the node."""
    start, stop = ranks.starts[column], ranks.starts[column + 1]
    if not ranks.sparse:
        for at in range(size):
            bench.codes[at] = ranks.codes[np.uint64(start) + bench.rows[at]]
        return
    for at in range(size):
        low, high = start, stop
        while low < high:
            middle = (low + high) >> 1
            if ranks.rows[middle] < bench.rows[at]:
                low = middle + 1
            else:
                high = middle
        stored = low < stop and ranks.rows[low] == bench.rows[at]
        bench.codes[at] = ranks.codes[low] if stored else ranks.zero_code[column]


@hot_step
def _read_stored_cells(ranks: Ranks, bench: Bench, column: int) -> int:
    """List a sparse column's stored cells in the node, then one cell a class for all its zeros."""
    for label in range(len(bench.totals)):
        bench.sums[0, label] = bench.totals[label]
    count = 0
    for at in range(ranks.starts[column], ranks.starts[column + 1]):
        weight, label = bench.weight_of_row[ranks.rows[at]], bench.y[ranks.rows[at]]
        if weight > 0:
            bench.codes[count] = ranks.codes[at]
            bench.sparse_labels[count], bench.sparse_weights[count] = label, weight
            bench.sums[0, label] -= weight
            count += 1
    for label in range(len(bench.totals)):
        if bench.sums[0, label] > TIE * bench.totals[label]:
            bench.codes[count] = ranks.zero_code[column]
            bench.sparse_labels[count], bench.sparse_weights[count] = label, bench.sums[0, label]
            count += 1
    return count


# Rating a tally


@hot_step
def _rate(rules: Rules, bench: Bench, n_bins: int, nominal: bool) -> tuple[float, float, int]:
    """The best split of the tally: its gain, its split information and its cut.

    The gain is the fall in weight times impurity among the rows that have a value, or NO_SPLIT.
    The bins `order[1:cut]` go left.
    """
    if n_bins < 3:
        return NO_SPLIT, 1.0, 0
    for at in range(n_bins):
        bench.order[at] = at
    if nominal and rules.c45:
        return _rate_every_level(rules, bench, n_bins)
    if nominal and n_bins > 3:
        _order_levels(rules, bench, n_bins)
    if rules.criterion == GINI and len(bench.totals) == 2:
        return _best_two_class_cut(rules, bench, n_bins)
    return _best_cut(rules, bench, n_bins)


@step
def _order_levels(rules: Rules, bench: Bench, n_bins: int) -> None:
    """With two classes, the best subset is a cut of the levels in order of their class share
    (Breiman et al. 1984). With more, the order of each class against the rest is tried."""
    n_classes = len(bench.totals)
    best, best_gain = 0, NO_SPLIT
    for label in range(n_classes if n_classes > 2 else 0):
        if bench.totals[label] > 0:
            _order_by_share(bench, n_bins, label)
            gain = _best_cut(rules, bench, n_bins)[0]
            if gain > best_gain:
                best, best_gain = label, gain
    _order_by_share(bench, n_bins, best)


@hot_step
def _best_two_class_cut(rules: Rules, bench: Bench, n_bins: int) -> tuple[float, float, int]:
    """`_best_cut` for Gini's index and two classes, whose sums fit in registers."""
    weight_a, weight_b = bench.class_weights[0], bench.class_weights[1]
    all_a, all_b = bench.totals[0] - bench.table[0], bench.totals[1] - bench.table[1]
    total, total_b = all_a * weight_a + all_b * weight_b, all_b * weight_b
    least = rules.min_leaf * ROUNDING
    best, to_beat, a, b = 0, -1.0, 0.0, 0.0
    for cut in range(2, n_bins):
        cell = np.uint64(2) * bench.order[np.uint64(cut - 1)]
        a, b = a + bench.table[cell], b + bench.table[cell + ONE]
        left = a * weight_a + b * weight_b
        excess = b * weight_b * total - total_b * left
        gain = 2 * excess * excess / (left * (total - left) * total)
        better = (gain > to_beat) & (a + b >= least) & (all_a + all_b - a - b >= least)
        best, to_beat = (cut, gain + TIE * total) if better else (best, to_beat)
    return max(to_beat - TIE * total, 0.0) if best else NO_SPLIT, 1.0, best


@hot_step
def _best_cut(rules: Rules, bench: Bench, n_bins: int) -> tuple[float, float, int]:
    criterion, n_classes = rules.criterion, len(bench.totals)
    cases = total = whole = 0.0
    for label in range(n_classes):
        present = bench.totals[label] - bench.table[label]
        weight = present * bench.class_weights[label]
        bench.sums[0, label], bench.sums[1, label] = 0.0, weight
        cases, total = cases + present, total + weight
        whole = _add_term(criterion, whole, weight)
    least = rules.min_leaf
    if rules.c45:
        least = max(least, min(0.1 * cases / n_classes, 25.0))
    least *= ROUNDING

    best, best_purity, best_left, n_cuts = 0, -np.inf, 0.0, 0
    left_cases = left = 0.0
    for cut in range(2, n_bins):
        cell = np.uint64(bench.order[cut - 1] * n_classes)
        left_terms = right_terms = 0.0
        for label in range(n_classes):
            moved = bench.table[cell + np.uint64(label)]
            left_cases += moved
            left += moved * bench.class_weights[label]
            on_left = bench.sums[0, label] + moved * bench.class_weights[label]
            bench.sums[0, label] = on_left
            left_terms = _add_term(criterion, left_terms, on_left)
            right_terms = _add_term(criterion, right_terms, bench.sums[1, label] - on_left)
        if left_cases >= least and cases - left_cases >= least:
            n_cuts += 1
            purity = _purity(criterion, left_terms, left)
            purity += _purity(criterion, right_terms, total - left)
            if purity > best_purity + TIE * total:
                best, best_purity, best_left = cut, purity, left
    if best == 0:
        return NO_SPLIT, 1.0, 0

    gain = max(best_purity - _purity(criterion, whole, total), 0.0)
    if not rules.c45:
        return gain, 1.0, best
    gain -= np.log2(n_cuts)  # the bits that name the cut (Quinlan 1996)
    parts = _x_log_x(best_left) + _x_log_x(total - best_left)
    return gain if gain > 0 else NO_SPLIT, _split_information(bench, total, parts), best


@step
def _rate_every_level(rules: Rules, bench: Bench, n_bins: int) -> tuple[float, float, int]:
    """Rate the split with a branch for each level. Two branches must reach `min_leaf`."""
    n_classes = len(bench.totals)
    total = parts = cells = classes = 0.0
    n_large = 0
    for at in range(1, n_bins):
        cases = 0.0
        for label in range(n_classes):
            cases += bench.table[at * n_classes + label]
            cells += _x_log_x(bench.table[at * n_classes + label] * bench.class_weights[label])
        weight = _weight(bench.table, at, bench.class_weights)
        total, parts = total + weight, parts + _x_log_x(weight)
        n_large += cases >= rules.min_leaf * ROUNDING
    for label in range(n_classes):
        present = bench.totals[label] - bench.table[label]
        classes += _x_log_x(present * bench.class_weights[label])
    gain = max(cells - parts - classes + _x_log_x(total), 0.0)
    return gain if n_large >= 2 else NO_SPLIT, _split_information(bench, total, parts), 0


@hot_step
def _split_information(bench: Bench, present: float, parts: float) -> float:
    """Weight times the entropy of the branches, with the missing cells as one more."""
    missing = _weight(bench.table, 0, bench.class_weights)
    return _x_log_x(present + missing) - parts - _x_log_x(missing)


@step
def _order_by_share(bench: Bench, n_bins: int, label: int) -> None:
    """Shell sort of `order[1:]` by the share of one class in each bin."""
    order, keys = bench.order, bench.keys
    for at in range(1, n_bins):
        weight = _weight(bench.table, at, bench.class_weights)
        order[at], keys[at] = at, bench.table[at * len(bench.totals) + label] / weight
    gap = n_bins
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for first in range(1 + gap, n_bins):
            moved, at = order[first], first
            while at > gap and keys[order[at - gap]] > keys[moved]:
                order[at] = order[at - gap]
                at -= gap
            order[at] = moved


@step
def _add_term(criterion: int, terms: float, weight: float) -> float:
    if criterion == GINI:
        return terms + weight * weight
    return terms + _x_log_x(weight) if criterion == ENTROPY else max(terms, weight)


@step
def _purity(criterion: int, terms: float, total: float) -> float:
    """Minus weight times impurity, but for a multiple of `total`, which cancels in a gain."""
    if criterion == GINI:
        return terms / total
    return terms - _x_log_x(total) if criterion == ENTROPY else terms


@step
def _x_log_x(weight: float) -> float:
    return weight * np.log2(weight) if weight > 0 else 0.0


@step
def _weight(table: Floats, at: int, class_weights: Floats) -> float:
    weight = 0.0
    for label in range(len(class_weights)):
        weight += table[at * len(class_weights) + label] * class_weights[label]
    return weight


# Making the split


@step
def _record_split(
    ranks: Ranks,
    rules: Rules,
    bench: Bench,
    size: int,
    column: int,
    tree: Grown,
    node: int,
    table: int,
) -> int:
    """Write the column's best split to the tree and `branch_of_bin`. Return its bins, or 0."""
    n_levels = ranks.n_levels[column]
    n_bins = _tally(ranks, bench, size, column, np.True_)
    gain, _, cut = _rate(rules, bench, n_bins, n_levels > 0)
    tree.gain[node] = gain
    if gain < 0:
        return 0

    multiway = rules.c45 and n_levels > 0
    tree.n_branches[node] = n_levels if multiway else 2
    tree.table[node] = table if n_levels > 0 else NO_TABLE
    if n_levels == 0:
        tree.low[node], tree.high[node] = bench.bins[cut - 1], bench.bins[cut]
    for level in range(n_levels):
        tree.branch_of_level[table + level] = level if multiway else NO_BRANCH
    bench.branch_of_bin[0] = NO_BRANCH
    for place in range(1, n_bins):
        at = bench.order[place]
        bench.branch_of_bin[at] = bench.bins[at] - 1 if multiway else place >= cut
        if n_levels > 0:
            tree.branch_of_level[table + bench.bins[at] - 1] = bench.branch_of_bin[at]
    return n_bins


@step
def _weigh_branches(bench: Bench, n_bins: int, n_branches: int) -> int:
    """Set `branch_weights` to each branch's share of the rows with a value.

    Return the branch for the others: the one most like them in its classes, else the largest.
    """
    n_classes = len(bench.totals)
    shares, likeness = bench.branch_weights, bench.keys
    for branch in range(n_branches):
        shares[branch] = likeness[branch] = 0.0
    total = 0.0
    for at in range(1, n_bins):
        for label in range(n_classes):
            weight = bench.table[at * n_classes + label]
            shares[bench.branch_of_bin[at]] += weight
            likeness[bench.branch_of_bin[at]] += weight * bench.table[label]
            total += weight
    best, best_score = 0, -1.0
    for branch in range(n_branches):
        if shares[branch] > 0:
            score = likeness[branch] / shares[branch] + TIE * shares[branch] / total
            if score > best_score:
                best, best_score = branch, score
        shares[branch] /= total
    return best


@step
def _deal_rows(
    rules: Rules,
    bench: Bench,
    size: int,
    n_branches: int,
    fallback: int,
    waiting: Waiting,
    start: int,
) -> bool:
    """Stack the rows from `start`, branch after branch, and set `branch_ends`. False if no room."""
    ends, shares = bench.branch_ends, bench.branch_weights
    shared = n_branches  # the pseudo-branch of the rows that go down all of them
    for branch in range(n_branches + 1):
        ends[branch] = 0
    for at in range(size):
        branch = bench.branch_of_bin[bench.bin_of_code[bench.codes[at]]]
        if branch == NO_BRANCH:
            divisible = bench.weights[at] >= SMALLEST_FRAGMENT * rules.min_leaf
            branch = shared if rules.share_missing and divisible else fallback
        bench.codes[at] = branch
        ends[branch] += 1
    for branch in range(n_branches):
        count = ends[branch] + (ends[shared] if shares[branch] > 0 else 0)
        ends[branch], start = start, start + count
    if start > len(waiting.rows):
        return False

    for at in range(size):
        own = bench.codes[at]
        if own != shared:
            waiting.rows[ends[own]], waiting.weights[ends[own]] = bench.rows[at], bench.weights[at]
            ends[own] += 1
            continue
        for branch in range(n_branches):
            if shares[branch] > 0:
                waiting.rows[ends[branch]] = bench.rows[at]
                waiting.weights[ends[branch]] = bench.weights[at] * shares[branch]
                ends[branch] += 1
    return True
