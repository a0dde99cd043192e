"""How Sphinx builds the site: these pages, and a page of reference for each public package."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import starsieve
from starsieve.features.registry import GROUPS

project = "starsieve"
release = starsieve.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.napoleon"]

myst_heading_anchors = 3
default_role = "code"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
autodoc_inherit_docstrings = False
autodoc_default_options = {"exclude-members": "set_fit_request, set_score_request"}
autosummary_generate = False
napoleon_google_docstring = False
napoleon_use_ivar = True

html_theme = "alabaster"
html_theme_options = {"page_width": "1200px", "sidebar_width": "260px"}
html_show_copyright = False

PAGE = """\
{name}
{rule}

.. currentmodule:: {name}

.. autosummary::

{summary}

.. automodule:: {name}
   :members:
   :show-inheritance:
   {index}
"""


def feature_table() -> str:
    """Every feature once, from its definition in the source. Pooled twins are left out."""
    every = {feature.name: feature for group in GROUPS for feature in group.features}
    rows = [":doc:`../features` gives the notation.", "", ".. list-table::", "   :header-rows: 1"]
    rows += ["", "   * - feature", "     - unit", "     - meaning"]
    for name, unit, meaning, each in every.values():
        if not (name.startswith("pooled_") and name.removeprefix("pooled_") in every):
            meaning = meaning.replace("`²", r"`\ ²")  # markup must end before a space
            members = f"; for {', '.join(each)}" if each else ""
            rows += [f"   * - `{name}`", f"     - {unit}", f"     - {meaning}{members}"]
    return "\n" + "\n".join(rows) + "\n"


def write_reference(folder: Path) -> None:
    packages = [f"starsieve.{it.name}" for it in iter_modules(starsieve.__path__) if it.ispkg]
    folder.mkdir(exist_ok=True)
    for name in ["starsieve", *packages, "starsieve.survey.fetch"]:
        module = import_module(name)
        if public := [it for it in getattr(module, "__all__", ()) if callable(getattr(module, it))]:
            summary = "\n".join(f"   {member}" for member in public)
            index = ":no-index:" if name == "starsieve" else ""  # its names are its packages' too
            page = PAGE.format(name=name, rule="=" * len(name), summary=summary, index=index)
            page += feature_table() if name == "starsieve.features" else ""
            (folder / f"{name}.rst").write_text(page)


write_reference(Path(__file__).with_name("api"))
