"""starsieve info"""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from starsieve.cli import options
from starsieve.errors import some_of

if TYPE_CHECKING:
    from rich.console import Console

    from starsieve.model import Model

MOST_FEATURES = 120
MOST_IMPORTANCES = 10


def command(
    path: Annotated[
        Path | None,
        Argument(metavar="MODEL.sieve", help="A model file, or `bundled`.  [default: bundled]"),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Describe a model: classes, features, recipe, credits and any coefficients."""
    from starsieve.cli import console

    console.start()

    from starsieve.model import load_model

    model = load_model(path)
    if as_json:
        told = ("kind", "classes", "feature_names", "recipe", "summary", "importances", "credits")
        facts = {name: getattr(model, name) for name in (*told, "subtypes")}
        facts |= {"stages": _stages(model), "search": asdict(model.search)}
        print(json.dumps(facts | _linear(model), indent=2))
        return
    more = {"Feature names": some_of(model.feature_names, MOST_FEATURES)}
    print_training(model, console.stdout, more | {"Credits": "\n".join(model.credits)})
    if linear := _linear(model):
        _print_linear(linear, model)


def _linear(model: Model) -> dict[str, Any]:
    """A linear model's intercept and coefficients, by class. Empty for any other."""
    from starsieve.predictors.linear import in_own_units, term_names

    if model.kind != "table" or (linear := in_own_units(model.predictor)) is None:
        return {}
    classes, terms = (
        model.classes[-len(linear.intercepts) :],
        term_names(model.feature_names, model.levels),
    )
    rows = (dict(zip(terms, row, strict=True)) for row in linear.coefficients.tolist())
    return {
        "intercept": dict(zip(classes, linear.intercepts.tolist(), strict=True)),
        "coefficients": dict(zip(classes, rows, strict=True)),
    }


def _print_linear(linear: dict[str, Any], model: Model) -> None:
    from rich.text import Text

    from starsieve.cli.console import stdout
    from starsieve.cli.scores import new_table, print_table

    by_class = linear["coefficients"]
    against = model.classes[0] if len(by_class) == 1 else "the mean of the classes"
    after = " after the transform" * bool(model.recipe.get("transform"))
    adjusted = ", adjusted for the covariates" * bool(model.recipe.get("covariates"))
    stdout.print(f"\nLog-odds against {against}, for one unit of each column{after}{adjusted}")
    table, terms = new_table(["coefficient"], by_class), list(by_class[model.classes[-1]])
    table.add_row("intercept", *(f"{value:+.6g}" for value in linear["intercept"].values()))
    for term in terms[:MOST_FEATURES]:
        table.add_row(Text(term), *(f"{row[term]:+.6g}" for row in by_class.values()))
    print_table(table)
    if len(terms) > MOST_FEATURES:
        stdout.print(f"Add --json for the other {len(terms) - MOST_FEATURES:,}.")


def print_training(model: Model, console: Console, more: dict[str, str] | None = None) -> None:
    from rich.table import Table
    from rich.text import Text

    summary, recipe = dict(model.summary), model.recipe
    rows, copies = summary.pop("rows", {}), summary.pop("copies", 0)
    importances = sorted((model.importances or {}).items(), key=lambda item: -item[1])
    used = ["classifier", "select", "keep", "mass", "transform", "priors", "seed"]
    listed = {key: " ".join(recipe.get(key, ())) or None for key in ("covariates", "where")}
    unit = "stars" if model.kind == "curves" else "rows"
    facts = {
        "Classifies": "light curves" if model.kind == "curves" else "the rows of a table",
        "Classes": ", ".join(f"{name} ({rows.get(name, 0):,})" for name in model.classes),
        "Subtypes": ", ".join(subtype for _, subtype in model.subtypes),
        "Trained on": f"{sum(rows.values()):,} {unit}"
        + (f" and {copies:,} degraded copies" if copies else ""),
        "Features": f"{len(model.feature_names):,}",
        "Stages": "\n".join(_stages(model)) if model.kind == "curves" else "",
        "Recipe": _pairs(
            {key: recipe.get(key) for key in used} | listed | recipe.get("params", {})
        ),
        "Costs": "" if model.costs is None else "given; the class is the cheapest on average",
        "Learned": _pairs(summary, "\n"),
        "Importances": _pairs(dict(importances[:MOST_IMPORTANCES])),
        **(more or {}),
    }
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(overflow="fold")
    for name, text in facts.items():
        if text:
            grid.add_row(name, Text(text))
    console.print(grid)


def _stages(model: Model) -> list[str]:
    return [f"{number}. {stage.question}" for number, stage in enumerate(model.sieve, 1)]


def _pairs(values: dict[str, Any], separator: str = ", ") -> str:
    shown = {
        key: f"{value:.3g}" if isinstance(value, float) else value for key, value in values.items()
    }
    return separator.join(f"{key}={value}" for key, value in shown.items() if value is not None)
