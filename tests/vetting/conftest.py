import os
import shutil

import numpy as np
import polars as pl
import pytest

from starsieve import load_model, review

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="session")
def periods():
    """Thirty RR Lyrae stars, more than a page holds, and their periods."""
    ids = [MARKUP, *(f"rr{number:02}" for number in range(1, 30))]
    return dict(zip(ids, np.linspace(0.52, 0.64, 30).tolist(), strict=True))


@pytest.fixture(scope="session")
def sky(tmp_path_factory, periods):
    """A file of those stars in two bands, and a constant one."""
    random, stars = np.random.default_rng(0), []
    for number, (star, period) in enumerate([*periods.items(), ("still", np.inf)]):
        time = np.sort(random.uniform(58000, 58200, 120))
        phase, is_green = time / period % 1, np.arange(120) % 2 == 0
        sawtooth = np.minimum(phase / 0.85, (1 - phase) / 0.15)
        mag = random.normal(15 + 0.9 * sawtooth + 0.3 * is_green, 0.02)
        columns = {"mjd": time, "mag": mag, "mag_err": 0.02, "band": np.where(is_green, "g", "r")}
        stars.append(pl.DataFrame({"id": star, **columns, "ra": 10.0 * number, "dec": 5.0}))
    pl.concat(stars).write_csv(path := tmp_path_factory.mktemp("sky") / "sky.csv")
    return path


@pytest.fixture(scope="session")
def serve(sky):
    model = load_model()

    def start(labels, inputs=sky, **options):
        return review(inputs, labels, model, browser=False, wait=False, **{"port": 0} | options)

    return start


@pytest.fixture(scope="session")
def served(serve, tmp_path_factory):
    known = pl.DataFrame({"name": ["RR Lyr"], "type": "RRAB", "ra": 30.0, "dec": 5.0})
    labels = tmp_path_factory.mktemp("review") / "verdicts.csv"
    with serve(labels, crossmatch=[known]) as session:
        yield session.url, labels


@pytest.fixture
def labels(served):
    """The file of the review that all tests share, with no verdict in it."""
    served[1].unlink(missing_ok=True)
    return served[1]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def tab(browser, served, labels):
    """Opens the page on a laptop's screen. No tab may fail, or ask for anything from outside."""
    context, faults, asked = browser.new_context(viewport={"width": 1366, "height": 660}), [], []
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("request", lambda request: asked.append(request.url))

    def opened():
        page = context.new_page()
        page.goto(served[0])
        page.wait_for_selector("body[data-star]")
        return page

    yield opened
    context.close()
    assert faults == []
    assert [address for address in asked if not address.startswith(served[0])] == []
