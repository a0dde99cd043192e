"""Cross-matching from end to end. The CDS is a stand-in on loopback."""

import io
import pickle
import threading
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import polars as pl
import pytest
from astropy.coordinates import SkyCoord
from astropy.table import Table, hstack

import starsieve
from starsieve.catalogues import cds
from starsieve.catalogues.known import KNOWN, in_words, tally
from starsieve.curves import Request
from starsieve.description import describe
from starsieve.description.card import lines
from starsieve.report import ClassifyReport, colour_magnitude
from starsieve.survey.run import Run
from starsieve.survey.tasks import Classify

STARS = pl.DataFrame({"id": ["known", "new", "still"], "ra": [10.0, 20, 30], "dec": -5.0})
VSX = {
    "Name": ["<b>V1", "V3"],
    "Type": ["EA", "ROT"],
    "Period": [7.0, 3.0],
    "RAJ2000": [10.0, 30],
    "DEJ2000": [-5.0001, -5],
}
GAIA = {"RAdeg": [20.0], "DEdeg": [-5.0], "Gmag": [15.0], "BP-RP": [0.6], "Plx": [0.14]}


@pytest.fixture(scope="module")
def points():
    random = np.random.default_rng(1)
    time = np.sort(random.uniform(0, 900, 200))
    sawtooth = np.minimum(time / 0.55 % 1 / 0.85, (1 - time / 0.55 % 1) / 0.15)
    curves = (
        pl.DataFrame({"id": star, "time": time, "mag": random.normal(15 + size * sawtooth, 0.015)})
        for star, size in zip(STARS["id"], (0.9, 0.8, 0), strict=True)
    )
    return pl.concat(curves).with_columns(mag_err=0.02).join(STARS, on="id", maintain_order="left")


class XMatch(BaseHTTPRequestHandler):
    """Answers as the service is documented to: a VOTable of angDist and both tables' columns."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        form = message_from_bytes(
            f"Content-Type: {self.headers['Content-Type']}\n\n".encode() + body
        )
        form = {
            part.get_param("name", header="content-disposition"): part.get_payload()
            for part in form.get_payload()
        }
        self.server.requests.append(form)
        if self.server.failures:
            self.send_error(self.server.failures.pop())
            return
        assert (form["request"], form["RESPONSEFORMAT"]) == ("xmatch", "votable")
        sent = Table.read(form["cat1"], format="ascii.csv")
        rows = Table({"vizier:B/vsx/vsx": VSX, "vizier:I/355/gaiadr3": GAIA}[form["cat2"]])
        ours = SkyCoord(sent[form["colRA1"]], sent[form["colDec1"]], unit="deg")
        theirs = SkyCoord(*(rows[n] for n in rows.colnames if n[:2] in ("RA", "DE")), unit="deg")
        apart = ours[:, None].separation(theirs).arcsec
        star, row = np.nonzero(apart <= float(form["distMaxArcsec"]))
        answer = hstack([Table({"angDist": apart[star, row]}), sent[star], rows[row]])
        answer.write(votable := io.BytesIO(), format="votable")
        self.send_response(200)
        self.end_headers()
        self.wfile.write(votable.getvalue())

    def log_message(self, *_):
        pass


@pytest.fixture
def service(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), XMatch) as server:
        server.requests, server.failures = [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("STARSIEVE_XMATCH_URL", f"http://127.0.0.1:{server.server_port}/sync")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(cds, "PAUSES", (0, 0))
        yield server
        server.shutdown()


def test_known_columns_stand_before_the_metadatas_and_change_no_answer(points):
    metadata = pl.DataFrame({"id": ["new"], "note": ["mine"]})
    alone = starsieve.classify(points, metadata=metadata)
    results = starsieve.classify(points, metadata=metadata, crossmatch=Table(VSX))
    assert results.columns[-5:] == [*KNOWN, "note"]
    assert results.drop(KNOWN).equals(alone)
    assert results[KNOWN].rows() == [("<b>V1", "EA", 7, 0.36), (None,) * 4, ("V3", "ROT", 3, 0)]
    assert in_words(tally(results)) == (
        "Variables: 1 new, 1 known, of which 1 disagree with their known type. "
        "Known variables set aside as not variable: 1."
    )


def test_a_run_gives_the_same_and_remembers_its_catalogue(points, tmp_path):
    points.drop("ra", "dec").write_parquet(curves := tmp_path / "curves.parquet")
    pl.DataFrame(VSX).write_csv(vsx := tmp_path / "vsx.csv")
    task = Classify(starsieve.load_model(), metadata=STARS, crossmatch=[vsx])
    run = Run(task, [str(curves)], Request())
    results = pl.concat(run.stream(int))
    on_a_worker = pickle.loads(pickle.dumps(run.task))
    assert on_a_worker(starsieve.read_curves(curves), 1)[KNOWN].equals(results[KNOWN])
    assert results.equals(starsieve.classify(curves, metadata=STARS, crossmatch=vsx))
    assert results["known_name"].to_list() == ["<b>V1", None, "V3"]
    before = task.crossmatch.settings()
    pl.DataFrame(VSX).head(1).write_csv(vsx)
    assert task.crossmatch.settings() != before


def test_metadata_that_matches_no_id_gets_a_warning(points, caplog, cli, tmp_path):
    starsieve.classify(points, metadata=STARS.head(1))
    assert "No id of the input" not in caplog.text
    starsieve.classify(points, metadata=pl.DataFrame({"id": ["KNOWN"], "x": [1]}))
    assert "The input has known, new, still, and the metadata KNOWN" in caplog.text
    points.write_csv(tmp_path / "curves.csv")
    (tmp_path / "other.csv").write_text("id,x\nKNOWN,1\n")
    done = cli("features", tmp_path / "curves.csv", "--metadata", tmp_path / "other.csv")
    assert "No id of the input is in --metadata" in done.stderr


def test_only_the_variables_positions_are_sent_and_only_once(points, service, monkeypatch):
    monkeypatch.setattr(cds, "POSITIONS_A_REQUEST", 1)
    starsieve.classify(points)
    assert not service.requests
    service.failures = [503]
    for _ in range(2):
        known, new, _ = describe(starsieve.read_curves(points), crossmatch=["vsx", "Gaia"])
        assert "<b>V1, EA, 7 d, 0.4″ away" in dict(lines(known))["Known as"]
        assert new.evidence == {"g_mag": 15, "bp_rp": 0.6, "parallax": 0.14}
    sent = [request["cat1"].split()[1:] for request in service.requests]
    assert sent == [["10.0,-5.0"], *[["10.0,-5.0"], ["20.0,-5.0"]] * 2]


def test_a_run_asks_once_for_all_batches_with_the_metadatas_positions(points, service, tmp_path):
    points.drop("ra", "dec").write_parquet(curves := tmp_path / "curves.parquet")
    task = Classify(starsieve.load_model(), metadata=STARS, crossmatch="vsx")
    results = pl.concat(Run(task, [str(curves)], Request()).stream(int))
    assert results["known_name"].to_list() == ["<b>V1", None, None]
    assert len(service.requests) == 1


@pytest.mark.parametrize(("status", "tries"), [(500, 3), (403, 1)])
def test_without_an_answer_the_classes_are_kept(points, service, caplog, status, tries):
    service.failures = [status] * 5
    results = starsieve.classify(points, crossmatch="vsx")
    assert len(service.requests) == tries
    assert results["class"].to_list() == ["RRLYR", "RRLYR", None]
    assert "vsx not reached" in results["cautions"][0] and not tally(results)
    assert "download B/vsx/vsx" in caplog.text


def test_a_poor_parallax_is_a_limit_and_a_far_field_has_apparent_magnitudes():
    stars = pl.DataFrame(
        {"g_mag": 15.0, "bp_rp": 1.0, "parallax": [1.0, -0.2], "parallax_error": 0.05}
    )
    assert colour_magnitude.places(stars)["magnitude", "is_limit"].rows() == [(5, False), (0, True)]
    far = colour_magnitude.places(stars.with_columns(parallax=0.02))
    assert far["magnitude", "is_absolute"].rows() == [(15, False)] * 2


def test_the_report_has_the_diagram_and_keeps_names_as_text(points, tmp_path):
    results, page = starsieve.classify(points, crossmatch=Table(VSX)), ClassifyReport()
    given = STARS.with_columns(g_mag=15, bp_rp=0.6, parallax=0.14)
    page.add(results, starsieve.catalogues.evidence_of(given))
    page.write(tmp_path / "page.html")
    text = (tmp_path / "page.html").read_text()
    assert "Colour and magnitude" in text and "1 new, 1 known" in text and "&lt;b&gt;V1" in text
