"""The library's messages name Python parameters. A terminal shows the flags in their place."""

import re

_PARAMETER = re.compile(r"`([a-z_]+)=([^`]*)`")
_FLAGS = {"n_jobs": "jobs", "noise": "not-variable", "params": "param", "groups": "group-column"}
_FLAGS |= {"covariates": "covariate", "metadata_features": "metadata-feature"}


def with_flags(message: str) -> str:
    """Turn `match=` to --match, `period="never"` to --period never, `field=True` to --field."""
    return _PARAMETER.sub(lambda found: _flag(*found.groups()), message)


def _flag(parameter: str, value: str) -> str:
    name = _FLAGS.get(parameter, parameter.replace("_", "-"))
    if value == "False":
        return f"--no-{name}"
    return f"--{name}" if value in ("", "True") else f"--{name} " + value.strip('"')
