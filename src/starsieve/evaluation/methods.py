"""The methods of a comparison: every selector at every cut-off under every classifier."""

import logging
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from starsieve.errors import StarsieveError, some_of
from starsieve.selection.cut import DEFAULT_KEEP, Amount, count_to_keep, is_auto, share_of_mass

NO_SELECTOR = "none"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Cut:
    """Where a ranking is cut: `keep` as "50", "10%" or "auto", or `mass` as "25%".

    With neither, the selector keeps its own number.
    """

    keep: str | None = None
    mass: str | None = None

    @classmethod
    def by_count(cls, keep: Amount) -> "Cut":
        if is_auto(keep):
            return cls(keep="auto")
        count = count_to_keep(keep, 1)
        is_count = str(keep).strip().isdecimal()
        return cls(keep=str(count)) if is_count else cls(keep=cls.by_mass(keep).mass)

    @classmethod
    def by_mass(cls, mass: Amount) -> "Cut":
        return cls(mass=f"{100 * share_of_mass(mass):g}%")

    def __str__(self) -> str:
        return f"mass {self.mass}" if self.mass else f"keep {self.keep}" if self.keep else ""


@dataclass(frozen=True)
class Method:
    """Without a selector there is no cut, and the classifier gets every column."""

    selector: str | None
    cut: Cut | None
    classifier: str

    @property
    def parts(self) -> tuple[str, str, str]:
        return self.selector or "all columns", str(self.cut or ""), self.classifier


def every_method(
    selectors: Sequence[str],
    cuts: Sequence[Cut],
    classifiers: Sequence[str],
    own_cut: Collection[str] = (),
) -> dict[str, Method]:
    """The methods by name. A name holds only the parts in which the methods differ.

    Without `cuts`, the selectors of `own_cut` keep their own number of columns.
    """
    if cuts and not set(selectors) - {NO_SELECTOR}:
        raise StarsieveError("`keep=` and `mass=` cut a ranking, so they need a selector.")
    methods = dict.fromkeys(
        Method(None, None, classifier)
        if selector == NO_SELECTOR
        else Method(selector, cut, classifier)
        for selector in selectors or [NO_SELECTOR]
        for cut in cuts or [Cut() if selector in own_cut else Cut.by_count(DEFAULT_KEEP)]
        for classifier in classifiers
    )
    columns = zip(*(method.parts for method in methods), strict=True)
    differs = [len(set(column) - {""}) > 1 for column in columns]

    def name(method: Method) -> str:
        telling = [
            part for part, shown in zip(method.parts, differs, strict=True) if shown and part
        ]
        return ", ".join(telling) or method.classifier

    return {name(method): method for method in methods}


def find_control(control: str, methods: dict[str, Method]) -> str:
    """The name of the method that has all the words of `control`, such as "cmim+bayes"."""
    matches = [
        name
        for name, method in methods.items()
        if _words(control) <= _words(" ".join([*method.parts, method.selector or NO_SELECTOR]))
    ]
    if not matches:
        quoted = some_of((f"'{name}'" for name in methods), 20)
        raise StarsieveError(f"`control={control}` is not among the methods. Choose from {quoted}.")
    if len(matches) > 1:
        log.warning(
            "`control=%s` fits %d methods, so the first is the control: %s.",
            control,
            len(matches),
            matches[0],
        )
    return matches[0]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w.%-]+", text.lower()))
