"""How a model is to be trained."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from starsieve.errors import StarsieveError

if TYPE_CHECKING:
    from starsieve.selection import Selector

DEFAULT_COPIES = 5


@dataclass(frozen=True)
class Recipe:
    """Features, selection and classifier. The fields follow the options of `starsieve train`.

    Parameters
    ----------
    features : str or sequence of str
        For light curves, a set's name, or a list of sets and features.
    select : str, optional
        A selector's name, as in `selection.SELECTORS`.
    keep, mass, fdr : optional
        Where to cut the selector's ranking; see `selection.make_selector`.
    classifier : str
        A classifier's name.
    params : mapping
        The classifier's settings; `select.KEY` for the selector's; `augment`, the number of
        thinned copies of each star; `inject`, the number of stars to plant, which makes a model as
        the bundled one is made; and `tolerance`, the accuracy that a cascade may give up.
    costs : mapping, optional
        `costs[true][predicted]`, by the classes' names.
    priors : {"uniform", "empirical"}
        Whether rare classes count as much as common ones.
    seed : int
    transform : {"log2", "logcpm", "rank", "counts", "clr"}, optional
        For tables; see `tables.transform`.
    metadata_features : sequence of str
        Columns of the metadata to use as features too. For a table they may be its own; no
        transform touches them, and they join whatever the selector keeps.
    drop_class, drop_column : str or sequence of str
        Classes whose rows, and columns of a table, are left out.
    covariates : str or sequence of str
        Columns of a table or of its metadata, such as batch, sex or age, to allow for.
    where : str or sequence of str
        Conditions on a table's rows, such as "site=stool" or "id!=s3".

    Examples
    --------
    >>> Recipe(select="mrmr", keep=20, classifier="svm", drop_class="QC").drop_class
    ('QC',)
    """

    features: str | Sequence[str] = "fast"
    select: str | None = None
    keep: int | str | None = None
    mass: float | str | None = None
    classifier: str = "auto"
    params: Mapping[str, Any] = field(default_factory=dict)
    costs: Mapping[str, Mapping[str, float]] | None = None
    priors: str = "uniform"
    seed: int = 0
    transform: str | None = None
    metadata_features: Sequence[str] = ()
    fdr: float | None = None
    drop_class: Sequence[str] = ()
    drop_column: Sequence[str] = ()
    covariates: Sequence[str] = ()
    where: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in ("drop_class", "drop_column", "covariates", "where"):
            given = getattr(self, name) or ()
            listed = [given] if isinstance(given, str | int) else given
            object.__setattr__(self, name, tuple(map(str, listed)))
        if isinstance(self.metadata_features, str):
            object.__setattr__(self, "metadata_features", (self.metadata_features,))
        cuts = [f"`{name}=`" for name in ("keep", "mass", "fdr") if getattr(self, name) is not None]
        if len(cuts) > 1:
            raise StarsieveError(
                f"{cuts[0]} and {cuts[1]} both say where to cut. Give one of them."
            )
        if self.select is None and (cuts or self.selector_params):
            what = cuts[0] if cuts else "The setting select.KEY"
            raise StarsieveError(f"{what} needs a selector. Name one with `select=`.")
        if not isinstance(self.copies, int) or self.copies < 0:
            raise StarsieveError(f"augment must be a whole number from 0, not {self.copies!r}.")

    def selector(self) -> "Selector | None":
        """The recipe's selector, unfitted."""
        from starsieve.selection import make_selector

        if self.select is None:
            return None
        settings = self.selector_params | ({} if self.fdr is None else {"fdr": self.fdr})
        if self.select.lower() == "ftest" and self.transform == "logcpm":
            settings.setdefault("trend", True)  # the variance of log counts falls with their mean
        return make_selector(self.select, self.keep, self.mass, self.seed, **settings)

    def check_for_curves(self) -> None:
        for name in ("covariates", "where"):
            if getattr(self, name):
                raise StarsieveError(f"`{name}=` is for tables. Leave it out for light curves.")

    @property
    def copies(self) -> int:
        return self.params.get("augment", DEFAULT_COPIES)

    @property
    def selector_params(self) -> dict[str, Any]:
        own = (key for key in self.params if key.startswith("select."))
        return {key.removeprefix("select."): self.params[key] for key in own}

    @property
    def classifier_params(self) -> dict[str, Any]:
        return {
            key: value
            for key, value in self.params.items()
            if key not in ("augment", "inject", "tolerance") and not key.startswith("select.")
        }
