"""`fetch` against a server on the loopback address that these tests start."""

import io
import tarfile
import threading
import time
from collections import defaultdict
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import polars as pl
import pytest

from starsieve import StarsieveError
from starsieve.survey.fetch import fetch_ogle, server

ROOT = "/ogle/ogle3/OIII-CVS/"
CEPHEIDS = ROOT + "lmc/cep/phot.tar.gz"


def light_curve(seed, period):
    random = np.random.default_rng(seed)
    days = np.sort(random.uniform(2000, 3000, 80))
    mag = 15 + period**0.5 * np.sin(2 * np.pi * days / period) + random.normal(0, 0.01, 80)
    return "".join(f"{t:.5f} {m:.3f} 0.010\n" for t, m in zip(days, mag, strict=True)).encode()


def archive(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def collection(path, period, subtype):
    ids = [f"OGLE-{path.upper().replace('/', '-')}-{number:03}" for number in range(1, 13)]
    members = {
        f"phot/{band}/{star}.dat": light_curve(seed, period)
        for band in "IV"
        for seed, star in enumerate(ids)
    }
    ident = "".join(
        f"{star}  LMC157.6  2009  {subtype:5} 04:31:47.05 -69:49:09.5\n" for star in ids
    )
    return {
        f"{ROOT}{path}/phot.tar.gz": archive(members),
        f"{ROOT}{path}/ident.dat": ident.encode(),
        f"{ROOT}{path}/README": b"About the collection\n",
    }


class Archive(BaseHTTPRequestHandler):
    """Serves `server.files`. `server.faults[path]` says what goes wrong with the next requests."""

    def do_GET(self):
        files, faults = self.server.files, self.server.faults[self.path]
        self.server.requests.append((self.path, self.headers["Range"]))
        fault = faults.pop(0) if faults else None
        if isinstance(fault, int):
            return self.send_error(fault)
        if isinstance(fault, dict):
            self.send_response(429)
            self.send_header("Retry-After", fault["wait"])
            return self.end_headers()
        if fault == "error page":
            return self.answer(200, b"<html>Down for maintenance</html>")
        if self.path not in files:
            return self.index(
                [name[len(self.path) :] for name in files if name.startswith(self.path)]
            )
        content = files[self.path]
        if not self.headers["Range"] or fault == "ignore range":
            return self.answer(200, content, cut=fault == "cut")
        start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
        if start >= len(content):
            return self.send_error(416)
        return self.answer(206, content[start:], cut=fault == "cut")

    def index(self, below):
        if not below:
            return self.send_error(404)
        names = {"".join(name.partition("/")[:2]) for name in below}
        links = ["?C=N;O=D", "../", "/ogle/", "%2e%2e/", *names]
        return self.answer(200, "".join(f'<a href="{link}">x</a>' for link in links).encode())

    def answer(self, status, content, cut=False):
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        if self.path.endswith(".gz"):
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if cut else content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def ogle(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Archive) as running:
        running.files = (
            collection("lmc/cep", 3.1, "1O")
            | collection("lmc/lpv", 200, "Mira")
            | collection("smc/cep", 4.2, "")
        )
        running.faults, running.requests, running.pauses = defaultdict(list), [], []
        running.url = f"http://127.0.0.1:{running.server_port}/ogle"
        monkeypatch.setattr(server.time, "sleep", running.pauses.append)
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.shutdown()


def fetch_cepheids(ogle, folder):
    fetch_ogle("ogle3", folder, ["cep"], ["lmc"], ogle.url)
    return (folder / "ogle3/lmc/cep/phot.tar.gz").read_bytes()


def ranges(ogle):
    return [asked for path, asked in ogle.requests if path == CEPHEIDS]


def test_classes_come_from_the_index_and_subtypes_from_ident(ogle, tmp_path):
    fetched = fetch_ogle("ogle3", tmp_path, base_url=ogle.url)
    assert fetched.stars == {"lmc/cep": 12, "lmc/lpv": 12, "smc/cep": 12}
    assert pl.read_csv(fetched.labels).gather_every(12).rows() == [
        ("OGLE-LMC-CEP-001", "CEP", "1O", "lmc"),
        ("OGLE-LMC-LPV-001", "LPV", "Mira", "lmc"),
        ("OGLE-SMC-CEP-001", "CEP", None, "smc"),
    ]


def test_subtypes_of_real_ogle4_stars(ogle, tmp_path, shared):
    ident = (shared / "data/formats/curves/ogle/ogle4-cep-ident.dat").read_bytes()
    ogle.files["/ogle/ogle4/OCVS/lmc/cep/ident.dat"] = ident
    ogle.files["/ogle/ogle4/OCVS/lmc/cep/phot.tar.gz"] = archive(
        {f"phot/I/OGLE-LMC-CEP-000{number}.dat": b"" for number in (1, 2)}
    )
    fetched = fetch_ogle("ogle4", tmp_path, base_url=ogle.url)
    assert pl.read_csv(fetched.labels)["subtype"].to_list() == ["1O", "F"]


def test_train_runs_on_the_folder(ogle, tmp_path, cli):
    done = cli(
        "fetch", "ogle3", "--region", "LMC", "--base-url", ogle.url, "-o", "ogle", cwd=tmp_path
    )
    advice = done.stderr.splitlines()[-1].split()
    assert advice[:2] == ["starsieve", "train"]
    cli(*advice[1:], "--classifier", "bayes", cwd=tmp_path)
    assert "LPV" in cli("info", tmp_path / "ogle.sieve").stdout


def test_a_later_run_adds_to_the_labels_and_fetches_nothing_twice(ogle, tmp_path):
    fetch_cepheids(ogle, tmp_path)
    fetch_ogle("ogle3", tmp_path, ["LPV"], base_url=ogle.url)
    assert len(pl.read_csv(tmp_path / "labels.csv")) == 24
    fetch_ogle("ogle3", tmp_path, base_url=ogle.url)
    assert ranges(ogle) == [None]


def test_a_busy_server_is_tried_again_after_growing_pauses(ogle, tmp_path):
    ogle.faults[CEPHEIDS] = [503, 429, 500]
    assert fetch_cepheids(ogle, tmp_path) == ogle.files[CEPHEIDS]
    assert ogle.pauses == [0.5, 1, 2]


def test_a_pause_that_the_server_asks_for_is_kept(ogle, tmp_path):
    date = formatdate(time.time() + 300, usegmt=True)
    ogle.faults[CEPHEIDS] = [{"wait": wait} for wait in ("7", date, "soon", "86400")]
    with pytest.raises(StarsieveError, match="asks for a pause of 1440 minutes"):
        fetch_cepheids(ogle, tmp_path)
    assert ogle.pauses == [7, pytest.approx(300, abs=60), 2]


def test_a_proxy_that_cannot_be_used_is_named(ogle, tmp_path, monkeypatch):
    monkeypatch.setenv("all_proxy", ogle.url.replace("http", "socks4"))
    with pytest.raises(StarsieveError, match="proxy in ALL_PROXY"):
        fetch_cepheids(ogle, tmp_path)


def test_collections_with_capitals_are_fetched(ogle, tmp_path):
    ogle.files |= collection("GB/BLAP", 0.02, "")
    assert fetch_ogle("ogle3", tmp_path, ["blap"], ["gb"], ogle.url).stars == {"GB/BLAP": 12}


def test_a_connection_that_keeps_breaking_goes_on_from_its_last_byte(ogle, tmp_path):
    ogle.faults[CEPHEIDS] = ["cut"] * 8
    assert fetch_cepheids(ogle, tmp_path) == ogle.files[CEPHEIDS]
    assert ranges(ogle)[:2] == [None, f"bytes={len(ogle.files[CEPHEIDS]) // 2}-"]


@pytest.mark.parametrize("faults", [["cut", "ignore range"], ["error page"], ["cut", "error page"]])
def test_a_server_that_misbehaves_still_gives_the_whole_file(ogle, tmp_path, faults):
    ogle.faults[CEPHEIDS] = list(faults)
    assert fetch_cepheids(ogle, tmp_path) == ogle.files[CEPHEIDS]


@pytest.mark.parametrize("changed", [False, True])
def test_a_failed_run_leaves_no_half_file_and_the_next_resumes(ogle, tmp_path, changed):
    ogle.faults[CEPHEIDS] = ["cut"] + [503] * 5
    with pytest.raises(StarsieveError, match=r"phot\.tar\.gz: no success in 6 tries .*503"):
        fetch_cepheids(ogle, tmp_path)
    assert not list(tmp_path.rglob("phot.tar.gz"))
    if changed:
        ogle.files |= collection("lmc/cep", 5.5, "F")
    ogle.requests.clear()
    assert fetch_cepheids(ogle, tmp_path) == ogle.files[CEPHEIDS]
    assert [asked is None for asked in ranges(ogle)] == ([False, True] if changed else [False])


def test_one_failing_collection_does_not_stop_the_others(ogle, tmp_path, cli):
    ogle.faults[CEPHEIDS] = [404]
    done = cli("fetch", "ogle3", "--base-url", ogle.url, "-o", tmp_path, code=1)
    assert "lmc/cep/phot.tar.gz: the server answered 404" in done.stderr
    assert len(pl.read_csv(tmp_path / "labels.csv")) == 24


def test_a_collection_without_an_archive_is_fetched_file_by_file(ogle, tmp_path):
    ogle.files[ROOT + "gd/dn/phot/A.dat"] = b"first"
    ogle.files[ROOT + "gd/dn/phot/I/B.dat"] = b"second"
    ogle.files[ROOT + "gd/notes/paper.pdf"] = b"no photometry"
    assert fetch_ogle("ogle3", tmp_path, regions=["gd"], base_url=ogle.url).stars == {"gd/dn": 2}
    assert (tmp_path / "ogle3/gd/dn/phot/I/B.dat").read_bytes() == b"second"


def test_a_member_named_to_leave_the_folder_is_never_written(ogle, tmp_path):
    ogle.files[CEPHEIDS] = archive({"../x": b"x", "../../../../x": b"x", "phot/I/A.dat": b""})
    fetch_cepheids(ogle, tmp_path / "folder")
    assert [path.name for path in tmp_path.iterdir()] == ["folder"]
    assert not list(tmp_path.rglob("x"))


@pytest.mark.parametrize(
    ("classes", "regions", "message"),
    [
        (["lpv"], ["smc"], r"\(smc\): has no class lpv. Choose from cep\."),
        ([], ["m31"], "has no region m31. Choose from lmc, smc"),
    ],
)
def test_a_wrong_name_lists_the_right_ones(ogle, tmp_path, classes, regions, message):
    with pytest.raises(StarsieveError, match=message):
        fetch_ogle("ogle3", tmp_path, classes, regions, ogle.url)


def test_a_wrong_base_url_is_named(ogle, tmp_path):
    with pytest.raises(StarsieveError, match=r"404 Not Found\. Check `base_url=`"):
        fetch_ogle("ogle3", tmp_path, base_url=ogle.url + "/elsewhere")
    with pytest.raises(StarsieveError, match="must start with https://"):
        fetch_ogle("ogle3", tmp_path, base_url=ogle.url.replace("http", "ftp"))


def test_an_output_that_is_a_file_is_refused(ogle, tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(StarsieveError, match="taken: cannot be written"):
        fetch_cepheids(ogle, tmp_path / "taken")
