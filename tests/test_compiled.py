import os
import subprocess
import sys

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
