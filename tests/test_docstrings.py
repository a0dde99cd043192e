"""Public names have numpydoc docstrings, and every example in a docstring runs."""

import doctest
import inspect
import re
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import pytest

import starsieve

SOURCE = Path(starsieve.__file__).parent
WITH_EXAMPLES = [
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(SOURCE.rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]
PACKAGES = [f"starsieve.{it.name}" for it in iter_modules(starsieve.__path__) if it.ispkg]


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_examples_run(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert not doctest.testmod(import_module(module), verbose=False, optionflags=flags).failed


@pytest.mark.parametrize("package", ["starsieve", *PACKAGES, "starsieve.survey.fetch"])
def test_public_names_are_documented(package):
    module = import_module(package)
    public = {name: getattr(module, name) for name in getattr(module, "__all__", ())}
    assert {name: lacks for name, it in public.items() if (lacks := lacking(it))} == {}


def lacking(public):
    """The sections that a function or class should have and has not."""
    if not (inspect.isfunction(public) or inspect.isclass(public)):
        return []
    text = inspect.cleandoc(public.__doc__ or "")
    if not text or text.startswith(f"{public.__name__}("):  # as a dataclass makes for itself
        return ["docstring"]
    sections = set(re.findall(r"^(\w+)\n-+$", text, re.MULTILINE))
    wanted = []
    if takes_arguments(public):
        wanted.append(("Parameters", "Attributes"))
    if inspect.isfunction(public):
        wanted.append(("Examples",))
        if inspect.signature(public).return_annotation not in (None, "None"):
            wanted.append(("Returns", "Yields"))
    elif callable(getattr(public, "fit", None)) and not inspect.isabstract(public):
        wanted.append(("Examples",))
    return [choices[0] for choices in wanted if sections.isdisjoint(choices)]


def takes_arguments(public):
    is_error = inspect.isclass(public) and issubclass(public, Exception)
    return not is_error and bool(inspect.signature(public).parameters)
