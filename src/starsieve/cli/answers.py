"""The options that limit or weigh a model's answers."""

from typing import Annotated

from typer import Option

Classes = Annotated[
    str | None, Option("--classes", metavar="A,B,...", help="Choose among these classes only.")
]
Shares = Annotated[
    str | None,
    Option(
        "--shares",
        metavar="sky|auto|FILE",
        help="Weigh classes by how common they are: in Gaia's all-sky catalogue, in the input "
        "itself, or in a table of class and share.  [default: equally]",
    ),
]
SubtypeColumn = Annotated[
    str | None,
    Option("--subtype-column", metavar="NAME", help="The labels' column that holds subtypes."),
]
