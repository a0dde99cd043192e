"""How the settings of a run differ from those of the run that it would resume."""

import json
from typing import Any


def differences(saved: str, settings: dict[str, Any]) -> list[str]:
    """In words. An option that one release lacks counts as not given, and a switch as off."""
    before, now = json.loads(saved), json.loads(json.dumps(settings))
    found = []
    for name in now | before:
        old, new = before.get(name), now.get(name)
        is_off = (name not in before or name not in now) and (old is False or new is False)
        if old != new and not is_off:
            found.append(_difference(name, old, new))
    return found[:1] if before.get("the command") != now.get("the command") else found


def _difference(name: str, before: object, now: object) -> str:
    if any(str(value).startswith("sha256:") for value in (before, now)):
        return name
    before, now = ("not given" if value is None else value for value in (before, now))
    return f"{name} (was {before}, is {now})"
