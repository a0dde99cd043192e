"""What the system refuses ends in a message."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


def python(*arguments, stdout=subprocess.PIPE, **variables):
    options = {"stdout": stdout, "stderr": subprocess.PIPE, "env": os.environ | variables}
    return subprocess.run([sys.executable, *arguments], encoding="cp1252", **options)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")
def test_a_full_disk_on_standard_output():
    with Path("/dev/full").open("w") as full:
        done = python("-m", "starsieve", "--version", stdout=full)
    assert done.returncode == 2
    assert done.stderr.startswith("error: standard output: No space left on device.")
    assert done.stderr.count("\n") == 1


def test_a_console_that_lacks_a_letter():
    done = python("-m", "starsieve", "info", PYTHONIOENCODING="cp1252")
    assert (done.returncode, done.stderr) == (0, "")
    assert "Credits" in done.stdout


def test_a_kernel_compiles_where_it_cannot_be_cached():
    source = "from starsieve.compiled import kernel; print(kernel(lambda x: x + 1)(1))"
    assert python("-c", source).stdout == "2\n"  # code without a file has no place for a cache


def test_packages_are_attributes():
    source = "import starsieve; print(starsieve.curves.__name__, hasattr(starsieve, 'nothing'))"
    assert python("-c", source).stdout == "starsieve.curves False\n"
