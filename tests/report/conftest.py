import json
import os
import shutil
import subprocess

import pytest
from bs4 import BeautifulSoup

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1280,900",
]

WATCH = "<script>errors = []; addEventListener('error', (e) => errors.push(`${e.message}`), true);"
WATCH += "addEventListener('securitypolicyviolation', (e) => errors.push(e.blockedURI))</script>"
PROBE = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const column = (n) => all(`.data tbody td:nth-child(${n})`).map((cell) => cell.textContent);
const sortBy = (name) => all(".data th button").find((b) => b.textContent === name).click();
const filter = (text) => {
  all(".data input")[0].value = text;
  all(".data input")[0].dispatchEvent(new Event("input"));
  return all(".data output")[0].textContent;
};
addEventListener("load", () => {
  const seen = {
    text: document.body.innerText,
    images: all("img").map((image) => image.naturalWidth > 0),
    overflows: document.documentElement.scrollWidth > innerWidth,
    addresses: all("[src], [href]").map((e) => e.getAttribute("src") ?? e.getAttribute("href")),
    result: (() => { SCRIPT })(),
    errors,
  };
  document.body.textContent = JSON.stringify(seen);
});
</script>"""


@pytest.fixture
def browse(tmp_path):
    """Open a page in Chromium, check that it is sound, and return what `script` sees there."""
    chromium = shutil.which("chromium")
    if not chromium:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs chromium")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []

    def run(page, script=""):
        probed = tmp_path / "probed.html"
        html = page.read_text(encoding="utf-8").replace("<style>", WATCH + "<style>", 1)
        probed.write_text(html + PROBE.replace("SCRIPT", script), encoding="utf-8")
        profile = f"--user-data-dir={tmp_path / 'profile'}"
        command = [chromium, *FLAGS, *as_root, profile, "--dump-dom", probed.as_uri()]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
        seen = json.loads(BeautifulSoup(done.stdout, "html.parser").body.text)
        assert seen["errors"] == []
        assert all(seen["images"])
        assert all(address.startswith("data:") for address in seen["addresses"])
        assert not seen["overflows"]
        return seen

    return run
