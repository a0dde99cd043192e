import queue
import socket
import subprocess
import sys
import threading
import webbrowser
from contextlib import ExitStack

import httpx
import numpy as np
import pytest

from starsieve import LightCurves, StarsieveError, read_curves
from starsieve.tables.verdicts import read_verdicts


@pytest.fixture
def client():
    with ExitStack() as clients:
        yield lambda url: clients.enter_context(
            httpx.Client(base_url=url, trust_env=False, timeout=60)
        )


def give(page, star, label="CEP", headers=None, **more):
    changes = [{"id": star, "label": label, **more}]
    return page.post("verdicts", json={"changes": changes}, headers=headers)


@pytest.fixture
def page(served, client):
    return client(served[0])


def test_candidates_are_the_variables(page, periods):
    listing = page.get("candidates").json()
    stars, (diagram,) = listing["stars"], listing["diagrams"]
    assert stars["id"] == list(periods)
    assert stars["period"] == pytest.approx(list(periods.values()), 1e-3)
    assert [star for star, new in zip(periods, stars["is_new"], strict=True) if not new] == ["rr03"]
    assert diagram["xLabel"] == "g − r"
    assert np.median(diagram["x"]) == pytest.approx(0.3, abs=0.05)


def test_a_period_is_refined_near_where_it_is(page, periods):
    for true in (periods["rr01"], 2 * periods["rr01"]):
        found = page.get("stars/1/refined", params={"period": true * 1.0005}).json()
        assert found == pytest.approx(true, 1e-4)


def test_only_the_secret_address_on_this_computer_answers(page, served, labels):
    root = served[0].rsplit("/", 2)[0]
    for address in (f"{root}/", f"{root}/candidates", f"{root}/é/candidates"):
        assert page.get(address).status_code == 403
    assert page.get("candidates", headers={"Host": "other.example"}).status_code == 403
    assert give(page, "rr01", headers={"Origin": "http://localhost:1"}).status_code == 403
    assert not labels.exists()
    tunnel = {"Host": "localhost:9999", "Origin": "http://localhost:9999"}
    assert give(page, "rr01", headers=tunnel).status_code == 200


def test_the_browser_gets_an_address_that_works_once(serve, client, sky, tmp_path, monkeypatch):
    monkeypatch.setattr(webbrowser, "open", (opened := queue.Queue()).put)
    with serve(tmp_path / "v.csv", read_curves(sky).take([1])) as session:
        session.open_in_browser()
        address, page = opened.get(timeout=30), client(session.url)
        assert not address.startswith(session.url.rstrip("/"))
        assert page.get(address, follow_redirects=True).url == session.url
        assert page.get(address).status_code == 403
        page.post("finish")
        session.wait()


def test_bad_requests_change_nothing(page, labels):
    for answer, cause in [
        (give(page, "nobody"), "No star under review has the id nobody"),
        (give(page, "rr01", period=-1), "above zero"),
        (give(page, "rr01", label=3), "a label as text"),
        (page.post("verdicts", content="{"), "JSON"),
        (page.get("stars/30/curve"), "no candidate number 30"),
        (page.get("stars/1/fit?period=x"), "not a number"),
    ]:
        assert answer.status_code == 400
        assert cause in answer.json()["error"]
    assert not labels.exists()


def test_what_cannot_work_is_refused_before_any_reading(serve, tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(StarsieveError, match=r"Port \d+ is in use"),
    ):
        serve(tmp_path / "v.csv", "absent", port=taken.getsockname()[1])
    (tmp_path / "file").touch()
    with pytest.raises(StarsieveError, match="cannot be written"):
        serve(tmp_path / "file" / "v.csv", "absent")


def test_a_constant_star_is_reviewed_only_if_a_verdict_calls_it_variable(
    serve, client, tmp_path, caplog
):
    noise = np.random.default_rng(0).normal(15, 0.02, 99)
    curves = LightCurves.from_arrays([(np.arange(99.0) * 3.3, noise, 0.02)], ["still"])
    with serve(tmp_path / "v.csv", curves) as session:
        assert session.url is None
    assert "nothing to review" in caplog.text
    (tmp_path / "v.csv").write_text("id,label\nstill,ROT\n")
    with serve(tmp_path / "v.csv", curves) as session:
        assert client(session.url).get("stars/0/details").json()["reasons"]


def test_a_killed_command_loses_no_verdict(sky, serve, client, tmp_path, periods):
    labels, saved = tmp_path / "v.csv", {}
    labels.write_text("id,label,mine\nother,ECL,kept\n")
    arguments = ["review", sky, "--labels", labels, "--port", "0", "--no-browser"]
    command = [sys.executable, "-m", "starsieve", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page = client(server.stdout.readline().strip())
            with pytest.raises(httpx.TransportError):
                for number in range(10_000):
                    if number == 40:
                        threading.Timer(0.02, server.kill).start()
                    star = list(periods)[number % 30]
                    give(page, star, period=number + 1).raise_for_status()
                    saved[star] = number + 1
        finally:
            server.kill()
    assert "other,ECL,kept" in labels.read_text()
    assert all(read_verdicts(labels)[star].period >= period for star, period in saved.items())
    with serve(labels, read_curves(sky).take([1]), port=page.base_url.port) as session:
        ((star, verdict),) = client(session.url).get("verdicts").json()["verdicts"]
        assert (star, verdict["label"]) == ("rr01", "CEP")
