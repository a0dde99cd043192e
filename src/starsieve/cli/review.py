"""starsieve review"""

from pathlib import Path
from typing import Annotated

from typer import Option

from starsieve.cli import options
from starsieve.cli.classifying import Classifying, takes_classifying


@takes_classifying("abstain")
def command(
    inputs: options.Inputs,
    labels: Annotated[
        Path,
        Option(
            "--labels",
            metavar="VERDICTS.csv",
            help="Each verdict is saved here at once. If the file exists, the review goes on.",
        ),
    ],
    classifying: Classifying,
    port: Annotated[
        int | None,
        Option("--port", metavar="N", help="Serve on this port.  [default: 8642, or any free one]"),
    ] = None,
    browser: Annotated[
        bool, Option("--browser/--no-browser", help="Whether to open the page.")
    ] = True,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Vet the variables by eye, on a page in your browser."""
    from starsieve.cli import console

    console.start(jobs, quiet)

    from urllib.parse import urlsplit

    from starsieve.vetting.api import attend, start

    task, request = classifying.task(), classifying.request()
    session = start(task, inputs, request, labels, port, console.progress("Classifying"))
    if not session.url:
        return
    print(session.url, flush=True)
    port = urlsplit(session.url).port
    console.log.info(
        f"From another computer, first run there: ssh -N -L {port}:127.0.0.1:{port} THIS-HOST"
    )
    console.log.info("To stop, press Finish on the page, or Ctrl-C here.")
    attend(session, browser)
    if labels.exists():
        console.log.info(
            "The verdicts are in %s, for the --labels of `starsieve catalogue` and `train`.", labels
        )
