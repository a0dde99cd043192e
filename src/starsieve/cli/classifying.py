"""The options of `classify`, for every command that classifies."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from starsieve.cli import answers, options

if TYPE_CHECKING:
    from starsieve.curves import Request
    from starsieve.survey.tasks import Classify

Command = Callable[..., None]

Abstain = Annotated[
    float | None,
    Option("--abstain", metavar="P", help="Give no class where its probability is below this."),
]
NotVariable = Annotated[
    bool | None,
    Option(
        "--not-variable/--no-not-variable",
        help='Whether a star that does not vary gets the status "not variable".  '
        "[default: as the model says]",
    ),
]
Field = Annotated[
    bool | None,
    Option(
        "--field/--no-field",
        help="Whether stars that were observed together correct and judge each other.  "
        "[default: where the input holds a field]",
    ),
]
Crossmatch = Annotated[
    list[str] | None,
    Option(
        "--crossmatch",
        metavar="FILE|gaia|vsx",
        help="A catalogue to join by position, for colours, parallaxes and known variables; may "
        "be repeated. gaia and vsx send the variables' positions to the CDS.",
    ),
]
Radius = Annotated[
    float, Option("--radius", metavar="ARCSEC", help="How far a catalogue's row may lie.")
]
CurveOnly = Annotated[
    bool, Option("--curve-only", help="Let no colour, parallax or brightness weigh in.")
]


@dataclass(frozen=True)
class Classifying:
    model: options.ModelFile = None
    period: options.Period = "auto"
    abstain: Abstain = None
    not_variable: NotVariable = None
    field: Field = None
    classes: answers.Classes = None
    shares: answers.Shares = None
    metadata: options.Metadata = None
    crossmatch: Crossmatch = None
    radius: Radius = 2.0
    curve_only: CurveOnly = False
    band: options.Band = None
    columns: options.Columns = None
    match: options.Match = None
    one_star: options.OneStar = False
    reference_mag: options.ReferenceMag = None

    def request(self) -> "Request":
        """How to read the input."""
        from starsieve.curves import Request

        return Request.parse(self.band, self.columns, self.match, self.one_star, self.reference_mag)

    def task(self) -> "Classify":
        """What to do with each batch. A wrong option is refused here."""
        from starsieve.model import load_model
        from starsieve.survey.tasks import Classify
        from starsieve.tables import read_metadata

        metadata = read_metadata(self.metadata) if self.metadata else None
        task = Classify(
            load_model(self.model),
            self.period,
            self.abstain,
            metadata,
            self.not_variable,
            self.classes,
            self.shares,
            self.field,
            self.crossmatch,
            self.radius,
            self.curve_only,
        )
        task.check()
        return task


def takes_classifying(*without: str) -> Callable[[Command], Command]:
    """Give a command these options, but for `without`, in the place of its `classifying`."""
    shared = dict(inspect.signature(Classifying).parameters)
    shared = {name: option for name, option in shared.items() if name not in without}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def expanded(**given: Any) -> None:
            chosen = {name: given.pop(name) for name in shared if name in given}
            command(classifying=Classifying(**chosen), **given)

        parameters = [
            parameter
            for name, own in inspect.signature(command, eval_str=True).parameters.items()
            for parameter in (shared.values() if name == "classifying" else [own])
        ]
        expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        expanded.__annotations__ = {it.name: it.annotation for it in parameters}
        return expanded

    return decorate
