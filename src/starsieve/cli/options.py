"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

Inputs = Annotated[
    list[str], Argument(metavar="INPUT...", help="Files, folders, globs or archives.")
]
Output = Annotated[
    Path | None,
    Option(
        "-o",
        "--output",
        metavar="OUT",
        help="Write here; the suffix picks CSV, TSV, Parquet, FITS, ECSV or VOTable.",
    ),
]
Report = Annotated[
    Path | None, Option("--report", metavar="OUT.html", help="Also write a self-contained page.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", min=1, metavar="N", help="Threads.  [default: all cores]")
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="No progress and no summary.")]
Seed = Annotated[int, Option("--seed", min=0, metavar="N", help="Seed of every random choice.")]

As = Annotated[
    Literal["curves", "table"] | None,
    Option("--as", help="Read the input as light curves or as a table.  [default: by content]"),
]
Band = Annotated[
    str | None,
    Option(
        "--band",
        metavar="g,r|all",
        help="Bands to keep, the main one first.  [default: all, led by the fullest]",
    ),
]
Match = Annotated[
    float | None,
    Option("--match", metavar="ARCSEC", help="Join ids that lie within this distance."),
]
OneStar = Annotated[bool, Option("--one-star", help="Join all that is given into one star.")]
ReferenceMag = Annotated[
    float | None,
    Option(
        "--reference-mag",
        metavar="MAG",
        help="The brightness that a difference curve was measured from.",
    ),
]
Columns = Annotated[
    str | None,
    Option("--columns", metavar="time=T,mag=M,err=E,id=I", help="Names of unusual columns."),
]
Metadata = Annotated[
    Path | None,
    Option(
        "--metadata",
        metavar="FILE",
        help="A table to join by id. Its `period` column replaces the search.",
    ),
]
ModelFile = Annotated[
    Path | None, Option("--model", metavar="M", help="A .sieve file.  [default: the bundled one]")
]
Period = Annotated[
    Literal["auto", "always", "never"],
    Option("--period", help="When to search for a period; auto is where the class is in doubt."),
]

Labels = Annotated[
    Path | None,
    Option(
        "--labels", metavar="FILE", help="A table of id and label, or one label a line in order."
    ),
]
LabelColumn = Annotated[
    str | None, Option("--label-column", metavar="NAME", help="The column that holds the labels.")
]
GroupColumn = Annotated[
    str | None,
    Option("--group-column", metavar="NAME", help="Rows that share this column stay in one fold."),
]
Mass = Annotated[
    str | None,
    Option("--mass", metavar="P%", help="Keep the top columns that hold this share of the score."),
]
Params = Annotated[
    list[str] | None, Option("--param", metavar="KEY=VALUE", help="A setting; may be repeated.")
]
Priors = Annotated[
    Literal["uniform", "empirical"],
    Option("--priors", help="Whether rare classes count as much as common ones."),
]
Folds = Annotated[int, Option("--folds", min=2, metavar="N", help="Folds of cross-validation.")]
Repeats = Annotated[
    int, Option("--repeats", min=1, metavar="N", help="Repeat the cross-validation.")
]
