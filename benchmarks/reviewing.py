"""`review`: how soon its page opens and draws, and whether a killed server loses verdicts.

python benchmarks/reviewing.py [opening] [drawing] [killing] [--full]

The stars are simulated. --full opens 10,000 candidates in place of 1,000, and kills the server
ten times in place of three. It needs Playwright, psutil and a `chromium` on the PATH.
"""

import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from harness import print_table

# isort: split
import httpx
import numpy as np
import polars as pl
import psutil
from playwright.sync_api import sync_playwright

from starsieve.tables.verdicts import read_verdicts

FULL = "--full" in sys.argv
N_VERDICTS = 200
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]
# Milliseconds from a key to the frame after the element's content has changed.
TIMED_KEY = """([key, selector, property]) => new Promise((done) => {
  const read = () => document.querySelector(selector)[property];
  const [before, start] = [read(), performance.now()];
  const end = () => done(performance.now() - start);
  const look = () => (read() === before ? requestAnimationFrame(look) : setTimeout(end));
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  requestAnimationFrame(look);
})"""


def rr_lyrae(folder, n_stars, n_points):
    random = np.random.default_rng(0)
    times = np.sort(random.uniform(58_000, 58_300, (n_stars, n_points)))
    phase = times / random.uniform(0.45, 0.7, (n_stars, 1)) % 1
    mag = random.normal(15 + 0.9 * np.minimum(phase / 0.85, (1 - phase) / 0.15), 0.03)
    columns = {"id": np.arange(n_stars).repeat(n_points), "mjd": times.ravel(), "mag": mag.ravel()}
    pl.DataFrame(columns | {"mag_err": 0.03}).write_parquet(folder / "stars.parquet")


@contextmanager
def serving(folder):
    """The command's process, and the address that it prints once it has classified."""
    command = [sys.executable, "-m", "starsieve", "review", folder / "stars.parquet", "--quiet"]
    command += ["--labels", folder / "verdicts.csv", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, server.stdout.readline().strip()
        finally:
            server.kill()


@contextmanager
def tab():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        yield browser.new_page(viewport={"width": 1366, "height": 660})


def milliseconds(page, key, selector, attribute="textContent", repeats=12):
    """The median and the longest, at the pace of a quick reviewer."""
    times = []
    for _ in range(repeats):
        time.sleep(0.4)
        times.append(page.evaluate(TIMED_KEY, [key, selector, attribute]))
    return f"{np.median(times):.0f}", f"{max(times):.0f}"


def opening(folder):
    rr_lyrae(folder, n_stars := 10_000 if FULL else 1000, 200)
    half = "".join(f"{star},RRLYR\n" for star in range(0, n_stars, 2))
    (folder / "verdicts.csv").write_text("id,label\n" + half)
    with tab() as page, serving(folder) as (server, url):
        start = time.perf_counter()
        page.goto(url)
        page.wait_for_selector("body[data-star]")
        seconds = time.perf_counter() - start
        turning = milliseconds(page, "Enter", "#place")[0]
        megabytes = psutil.Process(server.pid).memory_info().rss / 1e6
    header = ["candidates, half with a verdict", "seconds to open", "ms to accept a page", "MB"]
    print_table(header, [[f"{n_stars:,}", f"{seconds:.2f}", turning, f"{megabytes:.0f}"]])


def drawing(folder):
    rr_lyrae(folder, 30, 2000)
    with tab() as page, serving(folder) as (_, url):
        page.goto(url)
        page.wait_for_selector("body[data-star]")
        page.keyboard.press("o")
        page.wait_for_selector("#reasons li")
        rows = [
            ["next star", *milliseconds(page, "j", "#name")],
            ["accept, and next star", *milliseconds(page, "a", "#name")],
            ["refold", *milliseconds(page, "]", "#period", "value")],
        ]
    print_table(["with 2,000 points", "median ms", "longest ms"], rows)


def killing(folder):
    rr_lyrae(folder, 2 * N_VERDICTS, 60)
    random, n_kills, saved = np.random.default_rng(0), 10 if FULL else 3, []
    for kill in range(1, n_kills + 1):
        with serving(folder) as (server, url), httpx.Client(trust_env=False, timeout=60) as page:
            stars = page.get(f"{url}candidates").json()["stars"]["id"]
            with suppress(httpx.TransportError):
                for star in stars[len(saved) :]:
                    if len(saved) >= kill * N_VERDICTS // n_kills:
                        threading.Timer(random.uniform(0, 0.02), server.kill).start()
                    changes = [{"id": star, "label": "RRLYR"}]
                    page.post(f"{url}verdicts", json={"changes": changes}).raise_for_status()
                    saved.append(star)
    lost = set(saved) - set(read_verdicts(folder / "verdicts.csv"))
    print_table(["verdicts", "kills", "lost"], [[len(saved), n_kills, len(lost)]])


if __name__ == "__main__":
    for part in (opening, drawing, killing):
        if part.__name__ in sys.argv or set(sys.argv[1:]) <= {"--full"}:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
