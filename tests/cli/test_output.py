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


def test_times_and_periods_keep_their_digits(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setattr(console.stdout, "_width", 200)
    cells = {"epoch": 5005.123, "time": 12.34567, "peak": 2458849.12345, "period_2": 0.5668123}
    show(pl.DataFrame(cells), None)
    assert capsys.readouterr().out.splitlines()[2].split() == list(map(str, cells.values()))


def test_a_status_names_flags(capfd):
    show(pl.DataFrame({"status": ["ok", None, "unread: Add `reference_mag=`."]}), None)
    assert capfd.readouterr().out == "status\nok\n\nunread: Add --reference-mag.\n"
