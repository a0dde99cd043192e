import sys

import polars as pl

from starsieve.cli import console
from starsieve.cli.output import show


def test_a_pipe_gets_one_csv(capfd):
    show((pl.DataFrame({"id": [star]}) for star in ("=a", "b,c")), None)
    assert capfd.readouterr().out == 'id\n\'=a\n"b,c"\n'


def test_a_terminal_gets_what_fits_as_plain_text(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setattr(console.stdout, "_width", 50)
    wide = {f"p_{number}": 0.12345 for number in range(20)}
    show(pl.DataFrame({"id": ["[red]x\x1b[2J"] * 150, **wide, "status": "ok"}), None)
    printed = capsys.readouterr()
    assert printed.out.splitlines()[2].split() == ["[red]x�[2J", "0.123", "0.123", "0.123", "ok"]
    assert "100 of 150 rows and 5 of 22 columns" in printed.err
