import os
import subprocess
import sys

import numpy as np

import starsieve
from starsieve import warmup
from starsieve.period import fourier
from starsieve.period.candidates import boxes
from starsieve.period.choice import measures
from starsieve.period.fits import winner

CALLEE = "from starsieve.compiled import kernel\n\n@kernel\ndef inner():\n    return {}\n"
CALLER = (
    "from starsieve.compiled import kernel\nfrom callee import inner\n\n"
    "@kernel\ndef outer():\n    return inner()\n"
)


def test_an_edit_to_a_callee_in_another_file_reaches_its_cached_caller(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for answer in ("1", "22"):
        (tmp_path / "callee.py").write_text(CALLEE.format(answer))
        command = [sys.executable, "-c", "import caller; print(caller.outer())"]
        assert subprocess.check_output(command, cwd=tmp_path, env=environment).split() == [
            answer.encode()
        ]


SHARED_SUBROUTINE = """
import numpy as np
from starsieve.compiled import kernel, subroutine, vector_kernel

@subroutine
def third(x):
    return x / 3

@vector_kernel
def loose(x):
    return third(x)

@kernel
def exact(x):
    return third(x)

loose(1.0)
assert all(exact(x) == x / 3 for x in np.random.default_rng(0).random(100))
"""


def test_a_subroutine_rounds_alike_whichever_caller_is_compiled_first(tmp_path):
    (tmp_path / "kernels.py").write_text(SHARED_SUBROUTINE)
    subprocess.run([sys.executable, tmp_path / "kernels.py"], check=True)


def test_a_helper_compiles_the_very_signatures_that_classify_needs():
    kernels = (
        fourier.describe_block,
        winner._fit_winners,
        boxes.box_candidates,
        measures._measure_dips,
    )
    warmup.help_to_compile(0, 1)
    time = np.sort(np.random.default_rng(0).uniform(0, 300, 200))
    algol = starsieve.LightCurves.from_arrays([(time, 15 + (time / 2.7 % 1 < 0.1) + time % 0.01)])
    assert starsieve.classify(algol, period="always")["period"][0]
    assert [len(kernel.signatures) for kernel in kernels] == [1] * 4
