"""Make one curve of a star's sources: each point once, on one clock and one zero a band."""

from typing import NamedTuple

import numpy as np
import polars as pl

from starsieve.arrays import Array, Integers, Mask
from starsieve.curves import clock
from starsieve.curves.bands import offsets_of
from starsieve.curves.cleaning import KEPT, Cleaned, clean, clean_again
from starsieve.curves.gathering import add_caution
from starsieve.curves.repeats import without_repeats
from starsieve.curves.sources import APART, align, noisy_points, several_sources, weigh_surveys
from starsieve.curves.units import directions, typical

_MINOR_BAND = 0.25  # of a star's points; a step in a band with fewer hardly moves its answers
_ERROR_FLOOR = 0.01  # magnitudes; surveys from the ground do no better, whatever they state


class Curves(NamedTuple):
    """Cleaned curves, with the star, band and rank of each, as `gather_stars` takes them."""

    cleaned: Cleaned
    star: Integers
    band: pl.Series
    rank: Array


def reconciled(curves: Curves, sources: pl.DataFrame, notes: Array, picks_band: bool) -> Curves:
    """`sources` has a row for each source, by star and code. The stars' `notes` are filled in.

    If `picks_band`, a star from several surveys is led by the band that measures it best.
    """
    first = np.searchsorted(sources["star"].to_numpy(), np.arange(len(notes) + 1))
    cleaned = _on_one_clock(without_repeats(curves.cleaned), curves.star, sources, first, notes)
    curves = curves._replace(cleaned=cleaned)
    if len(sources) == len(notes):
        return curves
    time, value, error, source, offsets = cleaned[:5]
    is_free, is_noisy = sources["is_free"].to_numpy(), np.zeros(len(time), bool)
    surveys = sources["survey"].replace("", None)
    survey = surveys.fill_null(sources["name"]).rank("dense").to_numpy().astype(np.int64)
    noisy_names, n_points = {}, np.bincount(curves.star, np.diff(offsets))
    for curve, own in several_sources(source, offsets):
        star = curves.star[curve]
        rows, before = slice(first[star], first[star + 1]), value[own].copy()
        step, is_doubtful = align(time[own], value[own], error[own], source[own], is_free[rows])
        notes["step"][star] = max(notes["step"][star], step)
        codes = survey[rows][source[own]]
        if np.ptp(codes):
            is_noisy[own] = noisy_points(time[own], value[own], codes - codes.min())
        noisy = is_noisy[own]
        if is_doubtful and (~noisy).sum() > _MINOR_BAND * n_points[star]:
            add_caution(notes, star, APART)
        if noisy.any():
            names = surveys[rows].gather(np.unique(source[own][noisy])).unique()
            noisy_names[curve] = names[0] if len(names) == 1 and names[0] else "noisy"
        # A survey keeps its level, as none of its cameras is more right than another.
        for kept in (noisy, ~noisy) if step else ():
            if not kept.any():
                continue
            change = np.median(value[own][kept]) - np.median(before[kept])
            if is_free[rows].all() or (not np.ptp(codes[kept]) and (noisy.any() or step < 1)):
                value[own][kept] -= change
    known = sources.group_by("star").agg(pl.col("survey").n_unique() > 1).filter("survey")
    for star in known["star"]:
        edges = offsets[slice(*np.searchsorted(curves.star, [star, star + 1]) + np.arange(2))]
        own, part = slice(edges[0], edges[-1]), np.arange(len(edges) - 1).repeat(np.diff(edges))
        if len(part):
            weigh_surveys(
                time[own], value[own], error[own], part, survey[first[star] + source[own]]
            )
    if picks_band:
        is_mixed = np.isin(curves.star, [*known["star"], *curves.star[list(noisy_names)]])
        curves = curves._replace(rank=_by_weight(curves, is_mixed, is_noisy))
    return _noisy_apart(curves, is_noisy, noisy_names) if noisy_names else curves


def _on_one_clock(
    cleaned: Cleaned, star: Integers, sources: pl.DataFrame, first: Integers, notes: Array
) -> Cleaned:
    """Times taken on Earth, and those of a star with several clocks, become HJD where they can."""
    systems = sources["clock"].unique().to_list()
    kinds = {name: clock.place_and_scale(name) for name in systems}
    if len(set(kinds.values())) == 1 and kinds[systems[0]][0] != "JD":
        return cleaned

    def any_source(marks: Array) -> Mask:
        return np.logical_or.reduceat(marks, first[:-1])

    names, sizes = sources["clock"].to_numpy(), np.diff(cleaned.offsets)
    kind = sources["clock"].replace_strict({n: "_".join(k) for n, k in kinds.items()}).to_numpy()
    is_mixed = any_source(kind != kind[first[:-1]].repeat(np.diff(first)))
    is_on_earth = any_source(np.isin(names, [n for n, k in kinds.items() if k[0] == "JD"]))
    starts, ends = np.full((2, len(notes)), np.nan)
    np.fmin.at(starts, star[sizes > 0], cleaned.spans[sizes > 0, 0])
    np.fmax.at(ends, star[sizes > 0], cleaned.spans[sizes > 0, 1])
    zero = notes["time_zero"]
    is_dated = (starts + zero > clock.FIRST_DATE) & (ends + zero < clock.LAST_DATE)
    can_move = is_dated & (np.isfinite(notes["ra"]) | ~is_on_earth) & (is_mixed | is_on_earth)
    if can_move.any():  # whole days are bins, and their grid is worth more
        by_star = offsets_of(np.bincount(star, sizes, len(notes)).astype(np.int64))
        can_move &= is_mixed | (typical(cleaned.time % 0.5, by_star) > 0)
    is_moved = can_move & ~any_source(names == "")
    unsure = np.where(is_mixed, clock.LIGHT_DAYS_AN_AU, clock.drift(ends - starts) * is_on_earth)
    notes["clock_error"] = np.where(is_moved, 0, np.nan_to_num(unsure))
    notes["time_system"][is_moved], notes["retimed"] = clock.HJD, is_moved
    if not can_move.any():
        return cleaned
    owner, towards = star.repeat(sizes), directions(notes["ra"], notes["dec"])
    row = first[owner] + cleaned.camera
    for system in filter(None, systems):
        points = np.flatnonzero(((names == system) & can_move.repeat(np.diff(first)))[row])
        dates = cleaned.time[points] + zero[owner[points]]
        cleaned.time[points] += clock.to_hjd(dates, system, towards[owner[points]])
    is_shuffled = (is_mixed & can_move).any()
    return clean_again(cleaned, np.zeros(len(row), np.uint8)) if is_shuffled else cleaned


def _by_weight(curves: Curves, is_mixed: Mask, is_noisy: Mask) -> Array:
    """The ranks of the curves, with those of `is_mixed` stars given by the sum of their weights."""
    if not is_mixed.any():
        return curves.rank
    cleaned = curves.cleaned
    weight = ~is_noisy / (np.nan_to_num(cleaned.error, nan=0.1) ** 2 + _ERROR_FLOOR**2)
    weight *= np.append(True, abs(np.diff(cleaned.time)) > 0.1)  # a night's points share its faults
    sums = np.diff(np.append(0, weight.cumsum())[cleaned.offsets])
    best = np.zeros(curves.star[-1] + 1)
    np.maximum.at(best, curves.star, sums)
    return np.where(is_mixed, sums < best[curves.star], curves.rank)


def _noisy_apart(curves: Curves, is_noisy: Mask, names: dict[int, str]) -> Curves:
    """Give the noisy points of each curve a band of their own, such as `g (ASAS-SN)`."""
    cleaned, n_curves = curves.cleaned, len(curves.star)
    number = 2 * np.arange(n_curves).repeat(np.diff(cleaned.offsets)) + is_noisy
    order = np.argsort(number, kind="stable")
    time, value, error, source = (column[order] for column in cleaned[:4])
    offsets = offsets_of(np.bincount(number, minlength=2 * n_curves))
    parted = clean([time, value, error, np.full(len(time), KEPT, np.uint8), source], offsets)
    parted.counts[::2, 1:] += cleaned.counts[:, 1:]
    parted.below[::2] = cleaned.below
    band = curves.band.gather(np.arange(n_curves).repeat(2))
    for curve, name in names.items():
        band[2 * curve + 1] = f"{own} ({name})" if (own := curves.band[curve]) else name
    rank = np.column_stack([curves.rank, np.full(n_curves, curves.rank.max() + 1)]).ravel()
    return Curves(parted, curves.star.repeat(2), band, rank)
