"""The options that make a recipe, for `train` and `evaluate`."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from starsieve.errors import StarsieveError

if TYPE_CHECKING:
    from starsieve.model import Recipe

Features = Annotated[
    str,
    Option("--features", metavar="SET", help="robust, fast or full; or features, with commas."),
]
MetadataFeatures = Annotated[
    list[str] | None,
    Option(
        "--metadata-feature",
        metavar="NAME",
        help="A column of --metadata, or a table's clinical one, to use as it is; may be repeated.",
    ),
]
Select = Annotated[
    str | None,
    Option("--select", metavar="NAME", help="A selector, as in `starsieve select --method`."),
]
Keep = Annotated[
    str | None,
    Option(
        "--keep",
        metavar="N|P%|auto",
        help="Columns to keep; auto is the fewest that cross-validate about as well as the best.  "
        "[default: 50]",
    ),
]
Fdr = Annotated[
    float | None,
    Option("--fdr", metavar="Q", help="For ftest: keep the discoveries at this false rate."),
]
Transform = Annotated[
    Literal["log2", "logcpm", "rank", "counts", "clr"] | None,
    Option(
        "--transform",
        help="counts for reads, log2 for intensities, clr for compositions, rank across platforms.",
    ),
]
Covariates = Annotated[
    list[str] | None,
    Option("--covariate", metavar="NAME", help="Allow for this, such as batch; may be repeated."),
]
Where = Annotated[
    list[str] | None,
    Option("--where", metavar="COLUMN=VALUE", help="Keep only such rows; also A,B != < and >."),
]
Sheet = Annotated[str | None, Option("--sheet", metavar="NAME", help="The sheet of a workbook.")]
Layer = Annotated[str | None, Option("--layer", metavar="NAME", help="A layer of AnnData, or raw.")]
Missing = Annotated[
    float | None,
    Option("--missing", metavar="X", help="The number that a table has for a missing value."),
]
DropClass = Annotated[
    list[str] | None,
    Option("--drop-class", metavar="NAME", help="Leave out this class; may be repeated."),
]
DropColumn = Annotated[
    list[str] | None,
    Option("--drop-column", metavar="NAME", help="Leave out a table's column; may be repeated."),
]
Classifier = Annotated[
    str,
    Option(
        "--classifier",
        metavar="NAME",
        help="auto, knn, svm, cart, forest, boost, bayes, logistic, c45, network, subspace, cerp, "
        "decimation, genetic, cautious or delegating.",
    ),
]
Costs = Annotated[
    Path | None,
    Option("--costs", metavar="FILE", help="Costs of mistakes: true class by predicted class."),
]


def parse_params(settings: list[str] | None) -> dict[str, Any]:
    """KEY=VALUE pairs; a value is a number, true, false or none if it can be, and else text."""
    params: dict[str, Any] = {}
    for setting in settings or ():
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not (key and equals):
            raise StarsieveError(f"--param {setting}: write KEY=VALUE, such as n_estimators=300.")
        params[key] = text
        with suppress(ValueError):
            params[key] = float(text)
        with suppress(ValueError):
            params[key] = json.loads(text.lower().replace("none", "null"))
    return params


def checked(recipe: Recipe) -> Recipe:
    """Refuse a wrong name or setting now, and not after the input has been read."""
    from starsieve.features.sets import names_in
    from starsieve.model.training.fitting import make_estimator

    make_estimator(recipe, names_in(recipe.features), None)
    return recipe


def split_names(names: list[str] | None) -> tuple[str, ...]:
    return tuple(name.strip() for listed in names or () for name in listed.split(","))


def with_costs(recipe: Recipe, file: Path | None, classes: list[str]) -> Recipe:
    from starsieve.tables import read_costs

    if file is None:
        return recipe
    rows = zip(classes, read_costs(file, classes).tolist(), strict=True)
    return replace(recipe, costs={true: dict(zip(classes, row, strict=True)) for true, row in rows})
