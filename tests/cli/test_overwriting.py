"""No command writes over what it reads, or writes two things to one file."""

import os
from pathlib import Path

import pytest
from curve_files import curve, rows, write
from typer.main import get_command

from starsieve import StarsieveError
from starsieve.cli import app
from starsieve.cli.overwriting import GuardedCommand

TABLE = "a,b,class\n" + "1,2,x\n3,4,y\n" * 10


def run(line):
    app(line.split(), standalone_mode=False)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("starsieve.cli.console.start", lambda *_, **__: None)
    monkeypatch.setattr("starsieve.cli.overwriting.set_default_jobs", lambda _: None)
    for name in ("t.csv", "l.csv", "tables/a.csv", "tables/b.csv"):
        write(tmp_path / name, TABLE)
    for name in ("stars/a.txt", "stars/b.txt", "linked.txt"):
        write(tmp_path / name, rows(curve()))
    write(tmp_path / "odd/a.csv", "when,light\n" + "".join(f"{n},{n % 3}\n" for n in range(20)))
    for name in ("stars/labels.csv", "todo.csv"):
        write(tmp_path / name, "id,label,predicted,probability\na,RRLYR,ECL,0.5\nb,,ECL,0.5\n")
    for name in ("tenx/matrix.mtx", "tenx/barcodes.tsv", "tenx/genes.tsv", "g.gct", "g.cls"):
        write(tmp_path / name, "x\n")
    Path("stars/c.txt").symlink_to("../linked.txt")
    Path("soft.csv").symlink_to("t.csv")
    os.link("t.csv", "hard.csv")


@pytest.mark.parametrize(
    "line",
    [
        "select t.csv --method su --labels l.csv -o l.csv",
        "select t.csv --method su --reduced t.csv",
        "select t.csv --method su -o x.csv --reduced new/../x.csv",
        "evaluate t.csv --predictions x.csv --report ./x.csv",
        "evaluate t.csv --costs l.csv --predictions l.csv",
        "evaluate t.csv --test tables --predictions tables/b.csv",
        "evaluate t.csv --test l.csv --report l.csv",
        "compare t.csv l.csv -o l.csv",
        "train t.csv -o t.csv",
        "convert t.csv -o soft.csv",
        "convert soft.csv -o t.csv",
        "convert t.csv -o hard.csv",
        "convert t.csv -o new/../t.csv",
        "convert ~/t.csv -o t.csv",
        "convert tables/*.csv -o tables/a.csv",
        "classify stars --metadata l.csv -o l.csv",
        "classify stars --model l.csv --report l.csv",
        "classify stars -o stars/b.txt",
        "features st*/*.txt -o stars/b.txt",
        "periods stars -o linked.txt",
        "features odd --columns time=when,mag=light -o odd/a.csv",
        "suggest stars -o todo.csv",
        "suggest stars -o stars/labels.csv",
        "classify stars/* -o stars/labels.csv",
        "convert tenx/matrix.mtx -o tenx/barcodes.tsv",
        "select tenx --method su -o tenx/genes.tsv",
        "evaluate t.csv --test tenx/*.mtx --predictions tenx/genes.tsv",
        "train g.gct -o g.cls",
    ],
)
def test_a_clash_is_refused_and_nothing_is_written(line):
    before = files()
    with pytest.raises(StarsieveError, match=r"would overwrite it|given for both"):
        run(line)
    assert files() == before


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_an_earlier_result_among_light_curves_is_replaced(name):
    for _ in range(2):
        run(f"features stars --set robust -o stars/{name}")
    assert len(list(Path("stars").iterdir())) == 5


def test_every_command_is_guarded():
    assert {type(command) for command in get_command(app).commands.values()} == {GuardedCommand}
