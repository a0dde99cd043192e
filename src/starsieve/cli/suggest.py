"""starsieve suggest"""

from typing import Annotated

from typer import Exit, Option

from starsieve.cli import options


def command(
    inputs: options.Inputs,
    n: Annotated[int, Option("-n", metavar="N", help="How many stars to list.")] = 30,
    model: options.ModelFile = None,
    labels: options.Labels = None,
    label_column: options.LabelColumn = None,
    output: options.Output = None,
    metadata: options.Metadata = None,
    band: options.Band = None,
    columns: options.Columns = None,
    match: options.Match = None,
    one_star: options.OneStar = False,
    reference_mag: options.ReferenceMag = None,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """List the stars most worth labelling next, for `train --from`."""
    from starsieve.cli import console

    console.start(jobs, quiet)

    from starsieve.cli.inputs import Labelled
    from starsieve.cli.output import show
    from starsieve.cli.streaming import check_output
    from starsieve.curves import Request
    from starsieve.model import load_model
    from starsieve.model.adapting.fitting import check_adaptable
    from starsieve.model.adapting.suggesting import check_count, suggest_stars

    check_output(output, resume=False)
    check_count(n)
    check_adaptable(guide := load_model(model))
    request = Request.parse(band, columns, match, one_star, reference_mag)
    source = Labelled(inputs, labels, label_column, metadata_file=metadata, request=request)
    is_labelled = source.star_labels(source.star_ids()) != "" if labels else None
    with console.progress("Classifying") as advance:
        stars = suggest_stars(guide, source.batches(advance), n, is_labelled, source.metadata)
    show(stars, output)
    if len(stars) < n:
        console.log.info("Only %d distinct variables are left to label.", len(stars))
    console.log.info(
        "Look at them with `starsieve describe --id`, fill in the column label, and give the file "
        "to `starsieve train --from bundled --labels`."
    )
    if source.some_unread:
        raise Exit(1)
