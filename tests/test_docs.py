"""The examples of the docs run, as do those of the last release, and links lead somewhere."""

import gzip
import re
import shlex
import shutil
import tarfile
from pathlib import Path

import dask
import numpy as np
import polars as pl
import pytest
from typer.main import get_command
from typer.testing import CliRunner

import starsieve
from starsieve.cli import app, console, demo
from starsieve.model.kinds import KINDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_, *RELEASED = re.split(r"^## (.*)", (ROOT / "tests/stored/v2/examples.md").read_text(), flags=re.M)
EXAMPLES = {
    **{page.name: page.read_text() for page in PAGES},
    **{f"released {name}": text for name, text in zip(RELEASED[::2], RELEASED[1::2], strict=True)},
}
BLOCK = re.compile(r"^```(sh|python|py)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# These need a server or minutes, and have tests of their own. Here they are only parsed.
NOT_RUN = re.compile(r"^fetch|--scheduler|^train (?!.*--labels).*--from")
# The last of a repeated option counts, so these make a command quick and leave its words alone.
QUICKER = {
    r"^(evaluate|compare)(?!.*--(test|model))": "--folds 2 --repeats 1",
    r"--permutations": "--permutations 1",
    r"--stability": "--resamples 2",
    r"^completeness": "-n 10",
}


def write_curves():
    """The surveys that the examples name, from the demo's stars."""
    labels = pl.read_csv("starsieve-demo/labels.csv")
    labels = labels.filter(pl.col("label").is_in(["CEP", "ECL", "RRLYR"]))
    labels.write_csv("labels.csv")
    for folder in ("phot/I", "phot/V", "ogle", "ogle3"):
        Path(folder).mkdir(parents=True)
        for star in labels["id"]:
            shutil.copy(f"starsieve-demo/curves/{star}.dat", folder)
        if folder.startswith("ogle"):
            labels.write_csv(f"{folder}/labels.csv")
    shutil.copy("phot/I/SIM-CEP-01.dat", "phot/I/OGLE-LMC-CEP-0002.dat")
    with tarfile.open("phot.tar.gz", "w:gz") as archive:
        archive.add("phot")
    for file in Path("phot/I").glob("SIM-*"):  # drawing them all would take long
        file.unlink()
    shutil.copy("phot/V/SIM-CEP-01.dat", "INPUT")

    random, nights = np.random.default_rng(0), 59000 + np.arange(40) * 1.3
    stars = np.repeat(np.arange(40), len(nights))
    field = pl.DataFrame({"id": stars, "mjd": np.tile(nights, 40), "ra": stars + 1.0})
    field = field.with_columns(mag=random.normal(15, 0.01, len(field)), err=0.01, dec=5.0)
    field = field.with_columns(band=pl.lit("g"))
    field.write_parquet("field.parquet")
    field.write_parquet("survey.parquet")
    field.write_csv("ztf.csv")
    Path("field1").mkdir()
    field.head(40).select(when="mjd", light="mag", doubt="err").write_csv("field1/star.csv")


def write_tables():
    """The tables that the examples name: 20 samples of 60 genes, of which ten differ."""
    random, is_tumour = np.random.default_rng(0), np.arange(20) % 2
    counts = random.poisson(100 + 100 * np.outer(is_tumour, np.arange(60) < 10))
    genes, ids = [f"g{gene}" for gene in range(60)], [f"s{row}" for row in range(20)]
    labels = np.array(["normal", "tumour"])[is_tumour]
    samples = {"id": ids, "label": labels, "batch": ["a"] * 10 + ["b"] * 10}
    pl.DataFrame(samples | {"age": random.integers(30, 80, 20)}).write_csv("samples.csv")
    by_gene = pl.DataFrame({"gene": genes} | dict(zip(ids, counts, strict=True)))
    by_gene.write_csv("counts.csv")
    by_gene.write_csv("counts.tsv", separator="\t")
    table = pl.DataFrame(counts, genes, orient="row").with_columns(label=labels)
    table.write_csv("train.csv")
    table.write_csv("test.csv")

    header = "".join(f"@attribute {gene} numeric\n" for gene in genes)
    rows = table.write_csv(include_header=False)
    arff = f"@relation colon\n{header}@attribute class {{normal,tumour}}\n@data\n{rows}"
    tissues = "\t".join(f'"tissue: {label}"' for label in labels)
    cells = by_gene.rename({"gene": "ID_REF"}).write_csv(separator="\t")
    geo = f'!Series_title\t"Liver"\n!Sample_characteristics_ch1\t{tissues}\n'
    geo += f"!series_matrix_table_begin\n{cells}!series_matrix_table_end\n"
    Path("microarray").mkdir()
    packed = {"colon.arff": arff, "microarray/a.arff": arff, "GSE14520_series_matrix.txt": geo}
    for name, text in packed.items():
        Path(f"{name}.gz").write_bytes(gzip.compress(text.encode()))


def reject_a_star(session, browser):
    """Stands in for the person at the page."""
    session.close()
    Path("verdicts.csv").write_text("id,label\nSIM-ROT-01,CONST\n")


@pytest.fixture(scope="module")
def workplace(tmp_path_factory):
    """The folder that all pages share, with a smaller demo; and a function that runs a command."""
    folder, done = tmp_path_factory.mktemp("examples"), set()

    def run(command):
        name, *words = shlex.split(command, comments=True)
        if NOT_RUN.search(command):
            get_command(app).commands[name].make_context(name, words)
        elif (key := (Path.cwd(), name, *words)) not in done:
            for pattern, options in QUICKER.items():
                words += options.split() if re.search(pattern, command) else []
            ended = CliRunner().invoke(app, [name, *words], catch_exceptions=False)
            assert ended.exit_code == 0, f"{command}\n{ended.output}"
            for flag in {"-o", "--report", "--plot"}.intersection(words):
                assert Path(words[words.index(flag) + 1]).stat().st_size
            done.add(key)

    with pytest.MonkeyPatch.context() as patch, dask.config.set(scheduler="synchronous"):
        patch.chdir(folder)
        patch.setattr(console, "start", lambda *_: None)  # it would set up the whole process
        patch.setattr(demo, "CONSTANT_STARS", 40)
        patch.setattr(demo, "STARS_A_CLASS", 3)
        patch.setattr("starsieve.vetting.api.attend", reject_a_star)
        run("demo")
        write_curves()
        write_tables()
        starsieve.load_model().save("mine.sieve")
        yield folder, run


def lines_of(script):
    """A shell script's lines, with a loop written out."""
    script = script.replace("\\\n", " ")
    if loop := re.search(r"for (\w+) in (.*); do\n(.*)\ndone", script):
        turns = (loop[3].replace(f"${loop[1]}", value) for value in loop[2].split())
        script = script.replace(loop[0], "\n".join(turns))
    return map(str.strip, script.splitlines())


@pytest.mark.parametrize("page", [page for page, text in EXAMPLES.items() if BLOCK.search(text)])
def test_examples_run(page, workplace, monkeypatch):
    (folder, run), names = workplace, {}
    monkeypatch.chdir(folder)
    for language, code in BLOCK.findall(EXAMPLES[page]):
        if language != "sh":
            exec(code, names)
            continue
        for program, _, rest in (line.partition(" ") for line in lines_of(code)):
            if program == "cd":
                monkeypatch.chdir(rest)
            elif program == "starsieve":
                run(rest)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_format_names_every_kind():
    assert [kind for kind in KINDS if f"`{kind}`" not in EXAMPLES["model-format.md"]] == []
