"""starsieve fetch"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from starsieve.cli import options


def command(
    catalogue: Annotated[
        Literal["ogle3", "ogle4"],
        Argument(metavar="ogle3|ogle4", case_sensitive=False, help="OGLE-III or OGLE-IV."),
    ],
    folder: Annotated[Path, Option("-o", "--output", metavar="DIR", help="The folder to fill.")],
    classes: Annotated[
        list[str] | None,
        Option("--class", metavar="C", help="Such as cep; may be repeated.  [default: all]"),
    ] = None,
    regions: Annotated[
        list[str] | None,
        Option("--region", metavar="R", help="Such as lmc; may be repeated.  [default: all]"),
    ] = None,
    base_url: Annotated[
        str | None,
        Option("--base-url", metavar="URL", help="A mirror: the folder with ogle3/ and ogle4/."),
    ] = None,
    quiet: options.Quiet = False,
) -> None:
    """Download labelled light curves from the OGLE archive.

    Run it again to go on after a failure: nothing is fetched twice.
    """
    from starsieve.cli import console

    console.start(quiet=quiet)

    import shlex

    from starsieve.survey.fetch.ogle import BASE_URL, fetch_ogle

    base_url = BASE_URL if base_url is None else base_url
    fetched = fetch_ogle(
        catalogue, folder, classes or (), regions or (), base_url, console.progress
    )
    train = ["starsieve", "train", str(folder), "--labels", str(fetched.labels), "-o", "ogle.sieve"]
    console.log.info(
        "%s stars are in %s. Cite the OGLE paper of each collection that you use. Next:\n  %s",
        f"{sum(fetched.stars.values()):,}",
        folder,
        shlex.join(train),
    )
    for failure in fetched.failures.values():
        console.complain(failure)
    if fetched.failures:
        raise Exit(1)
