"""A model's answers for a batch, and the frame that shows them."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Integers, Mask
from starsieve.catalogues.crossmatch import Matches
from starsieve.curves import OK
from starsieve.findings import Flare, Transit
from starsieve.predictors.decision import decide

NOT_VARIABLE = "not variable"
CONSTANT = ("CONST", NOT_VARIABLE)  # the labels of a star that does not vary
ABSTAINED = "abstained"
NO_SUBTYPE = -1


class Predictions:
    """A row for each star, which the stages fill in. NaN stands for nothing.

    `subtypes` lists (class, subtype) pairs, and `subtype_probabilities` has a column for each:
    its probability if the class is right. A class needs at least the probability `least`.
    """

    def __init__(
        self,
        ids: list[str],
        status: list[str],
        classes: Sequence[str],
        subtypes: Sequence[Sequence[str]] = (),
        costs: Floats | None = None,
    ) -> None:
        n = len(ids)
        self.ids, self.status, self.costs = ids, np.array(status, object), costs
        self.classes, self.subtypes = list(classes), subtypes
        self.probabilities = np.full((n, len(classes)), np.nan)
        self.subtype_probabilities = np.full((n, len(subtypes)), np.nan)
        self.n_points: Integers | None = None
        self.least = np.zeros(n)
        self.allowed = np.ones(len(classes), bool)
        self.variability, self.novelty = np.full((2, n), np.nan)
        self.period, self.period_error, self.amplitude, self.false_alarm = np.full((4, n), np.nan)
        self.transit_period, self.transit_depth, self.transit_snr = np.full((3, n), np.nan)
        self.n_flares: Floats = np.full(n, np.nan)
        # By the star's position, with times counted from its first point.
        self.transits: dict[int, Transit] = {}
        self.flares: dict[int, list[Flare]] = {}
        self.detrended: dict[int, list[str]] = {}  # what was taken out
        self.cautions: dict[int, list[str]] = {}  # by the star's position
        self.reasons: dict[int, str] = {}  # what the evidence says, in a sentence
        self.curve_probabilities: Floats | None = None  # before evidence; NaN where there is none
        self.evidence: pl.DataFrame | None = None
        self.known: pl.DataFrame | None = None  # the `known_` columns

    def add_matches(self, matches: Matches) -> None:
        self.evidence, self.known, cautions = matches
        for phrase, stars in cautions.items():
            self.caution(stars, phrase)

    def caution(self, stars: Mask | Integers, phrase: str) -> None:
        """Add a short phrase, without semicolons, to the `cautions` of these stars."""
        for star in np.arange(len(self.ids))[stars].tolist():
            if phrase not in self.cautions.setdefault(star, []):
                self.cautions[star].append(phrase)

    @property
    def codes(self) -> Integers:
        """Each star's likeliest class or, with costs, its cheapest. Arbitrary where it has none."""
        return self.decide(self.probabilities)

    @property
    def curve_codes(self) -> Integers | None:
        """`codes` from the curve alone; None if no evidence was weighed."""
        if (alone := self.curve_probabilities) is None:
            return None
        return self.decide(np.where(np.isnan(alone), self.probabilities, alone))

    def decide(self, probabilities: Floats) -> Integers:
        if self.allowed.all():
            return decide(probabilities, self.costs)
        kept = np.flatnonzero(self.allowed)
        costs = None if self.costs is None else self.costs[np.ix_(kept, kept)]
        return kept[decide(probabilities[:, kept], costs)]

    @property
    def probability(self) -> Floats:
        return self.probabilities[np.arange(len(self.ids)), self.codes]

    @property
    def abstained(self) -> Mask:
        return self.probability < self.least

    @property
    def subtype_codes(self) -> Integers:
        """The likeliest subtype of each star's class, or NO_SUBTYPE."""
        owners = np.array([self.classes.index(owner) for owner, _ in self.subtypes], np.int64)
        own = np.where(owners == self.codes[:, None], self.subtype_probabilities, 0)
        own = np.hstack([np.zeros((len(own), 1)), np.nan_to_num(own)])
        return own.argmax(axis=1) - 1

    def to_frame(self) -> pl.DataFrame:
        status = pl.Series("status", self.status.tolist(), pl.String)
        status.scatter(np.flatnonzero(self.abstained), ABSTAINED)
        has_class, probability = (status == OK).to_numpy(), self.probability
        subtype = np.where(has_class, self.subtype_codes, NO_SUBTYPE)
        within = np.hstack([self.subtype_probabilities, np.full((len(subtype), 1), np.nan)])
        n_points = [None] * len(subtype) if self.n_points is None else self.n_points

        def numbers(name: str, values: Floats) -> pl.Series:
            return pl.Series(name, values, nan_to_null=True)

        def names(name: str, choices: Sequence[str], codes: Integers) -> pl.Series:
            return pl.Series(name, [*choices, None], pl.String).gather(codes)

        return pl.DataFrame(
            [
                pl.Series("id", self.ids, pl.String),
                names("class", self.classes, np.where(has_class, self.codes, -1)),
                numbers("probability", probability),
                *(
                    numbers(f"p_{self.classes[code]}", self.probabilities[:, code])
                    for code in np.flatnonzero(self.allowed)
                ),
                pl.Series("n_points", n_points, pl.Int64),
                numbers("period", self.period),
                status,
                numbers("novelty", self.novelty),
                numbers("amplitude", self.amplitude),
                numbers("false_alarm", self.false_alarm),
                names("subtype", [name for _, name in self.subtypes], subtype),
                numbers(
                    "subtype_probability", probability * within[np.arange(len(subtype)), subtype]
                ),
                numbers("variability", self.variability),
                numbers("period_error", self.period_error),
            ]
        )

    def findings(self) -> pl.DataFrame:
        """The columns that stand beside a star's class, after those of its position."""
        cautions = pl.repeat(None, len(self.ids), dtype=pl.String, eager=True).alias("cautions")
        if stars := sorted(self.cautions):
            cautions.scatter(stars, ["; ".join(self.cautions[star]) for star in stars])
        numbers = "transit_period", "transit_depth", "transit_snr", "n_flares"
        columns = [cautions, *(pl.Series(n, getattr(self, n), nan_to_null=True) for n in numbers)]
        if (codes := self.curve_codes) is not None:
            codes = np.where(self.status == OK, codes, -1)
            columns.append(pl.Series("curve_class", [*self.classes, None]).gather(codes))
        columns += [] if self.known is None else self.known.get_columns()
        return pl.DataFrame(columns).cast({"n_flares": pl.Int64})
