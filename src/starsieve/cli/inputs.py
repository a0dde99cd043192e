"""Read what a learning command was given: light curves or a table, with labels and groups."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from starsieve.errors import StarsieveError

if TYPE_CHECKING:
    import polars as pl

    from starsieve.arrays import Array
    from starsieve.curves import LightCurves, Request
    from starsieve.model import Model, Recipe
    from starsieve.model.training.examples import Examples
    from starsieve.tables import Table

FILES_TO_SNIFF = 50


def kind_of(inputs: list[str], as_: str | None = None, label_column: str | None = None) -> str:
    """Either "curves" or "table", from the content of the first files that show it."""
    from starsieve.curves import looks_like_curves
    from starsieve.files.sources import walk
    from starsieve.tables import looks_like_table
    from starsieve.tables.formats.samples import holds_samples

    if as_:
        return as_
    for source in islice(walk(inputs), FILES_TO_SNIFF):
        try:
            if looks_like_table(source.name, source.head()):
                return "table"
            if looks_like_curves(source):
                return "table" if holds_samples(source, label_column) else "curves"
        except StarsieveError:  # the reader will report this file
            continue
    return "table"


@dataclass
class Labelled:
    """The input of one command. Curves are read twice, so that only features stay in memory."""

    inputs: list[str]
    labels_file: Path | None = None
    label_column: str | None = None
    group_column: str | None = None
    metadata_file: Path | None = None
    as_: str | None = None
    request: Request | None = None
    subtype_column: str | None = None
    some_unread: bool = False
    sheet: str | None = None
    layer: str | None = None
    missing: float | None = None

    @cached_property
    def kind(self) -> str:
        for_curves = any(self.request or ())
        return kind_of(
            self.inputs, self.as_ or ("curves" if for_curves else None), self.label_column
        )

    @cached_property
    def metadata(self) -> pl.DataFrame | None:
        from starsieve.tables import read_metadata

        return read_metadata(self.metadata_file) if self.metadata_file else None

    def batches(self, advance: Callable[[int], None] = lambda stars: None) -> Iterator[LightCurves]:
        from starsieve.curves import iter_curves

        for batch in iter_curves(self.inputs, *self.request or ()):
            self.some_unread |= bool(batch.unread.any())
            yield batch
            advance(len(batch))

    def star_ids(self) -> list[str]:
        from starsieve.catalogues.crossmatch import warn_of_strangers
        from starsieve.cli.console import progress

        with progress("Reading") as advance:
            ids = [star for batch in self.batches(advance) for star in batch.ids]
        warn_of_strangers(self.metadata, ids)
        return ids

    def table(self, labelled: bool = True, allow_numbers: bool = False) -> Table:
        from starsieve.tables import read_table

        table = read_table(
            self.inputs,
            self.labels_file,
            self.label_column,
            require_labels=labelled,
            sheet=self.sheet,
            layer=self.layer,
            missing=self.missing,
            allow_numbers=allow_numbers,
        )
        if labelled and self.labels_file:
            return replace(table, label_name=self.label_column or "label")
        return table

    def facts(self, ids: list[str]) -> pl.DataFrame | None:
        """The columns of the labels' file and of the metadata for these rows, as text."""
        import polars as pl

        from starsieve.tables.facts import side_facts
        from starsieve.tables.labels import read_facts

        file = self.labels_file
        facts = read_facts(file, ids) if file and file.is_file() else {}  # a pipe is spent
        facts |= side_facts(self.metadata, ids)
        return pl.DataFrame(facts | {"id": ids}) if facts else None

    def rows_where(self, table: Table, conditions: Sequence[str]) -> Table:
        from starsieve.tables.facts import rows_where

        if not conditions:
            return table
        table, wanted = rows_where(table, conditions, self.facts(table.ids))
        return table.take_rows(wanted)

    def star_labels(self, ids: list[str]) -> Array:
        """From the labels file or, without one, from a column of a long table of curves."""
        from starsieve.tables import read_labels

        if self.labels_file:
            return read_labels(self.labels_file, ids, self.label_column)
        try:
            (only,) = self.inputs
            return read_labels(only, ids, self.label_column)
        except ValueError:
            raise StarsieveError(
                "Light curves need labels. Add --labels FILE, a table with id and label columns."
            ) from None

    def take_column(self, table: Table, name: str | None) -> tuple[Table, Array | None]:
        """The cells of a side file's column, or else of the table's, which then loses it."""
        from starsieve.tables import take_out
        from starsieve.tables.roles import column_names

        own = name and name.casefold() in map(str.casefold, column_names(table))
        if name and (own or not (self.labels_file or self.metadata_file)):
            return take_out(table, name, self.inputs[0])
        return table, self.side_column(table.ids, name)

    def examples(self, recipe: Recipe, outcome: str | None = None) -> Examples:
        from starsieve.cli.console import progress
        from starsieve.model.training.examples import curve_examples, table_examples

        if self.kind == "table":
            table = self.table(allow_numbers=outcome is not None)
            table, groups = self.take_column(table, self.group_column)
            table, subtypes = self.take_column(table, self.subtype_column)
            return table_examples(table, recipe, groups, subtypes, self.facts(table.ids), outcome)

        recipe.check_for_curves()
        if recipe.drop_column:
            raise StarsieveError("--drop-column is for tables. For light curves, use --features.")
        if recipe.transform:
            raise StarsieveError("--transform is for tables. Leave it out for light curves.")
        ids = self.star_ids()
        labels, grouped = self.star_labels(ids), self.side_column(ids, self.group_column)
        subtypes = self.side_column(ids, self.subtype_column)
        with progress("Measuring", len(ids)) as advance:
            return curve_examples(
                self.batches(), labels, recipe, self.metadata, grouped, advance, subtypes
            )

    def adapted(self, start: Model, seed: int) -> Model:
        """The model adapted to these stars, and to their labels if they have any."""
        from starsieve.cli.console import progress
        from starsieve.model.adapting.fitting import adapt_to
        from starsieve.tables.labels import read_facts

        if self.kind == "table":
            raise StarsieveError(
                "--from adapts a model to light curves, and the input is a table. Give the "
                "curves, or leave out --from to train on the table."
            )
        ids = self.star_ids()
        try:
            labels = self.star_labels(ids)
        except StarsieveError:
            if self.labels_file or self.label_column:
                raise
            labels = None
        groups, subtypes = (
            self.side_column(ids, n) for n in (self.group_column, self.subtype_column)
        )
        if subtypes is None and self.labels_file and self.labels_file.is_file():
            subtypes = read_facts(self.labels_file, ids).get("subtype")  # as `review` writes it
        with progress("Adapting") as advance:
            return adapt_to(
                start, self.batches, labels, self.metadata, groups, subtypes, seed, advance
            )

    def side_column(self, ids: list[str], name: str | None) -> Array | None:
        """A column of the metadata, the labels' file or a long table of curves, as text."""
        from starsieve.tables.labels import read_column

        if name is None:
            return None
        in_metadata = self.metadata is not None and name in self.metadata.columns
        file = self.metadata_file if in_metadata else self.labels_file
        return read_column(file or self.metadata_file or self.inputs[0], ids, name)
