"""Read light curves from files, folders, globs and archives, and from tables in memory."""

from collections.abc import Iterable, Iterator
from typing import Any

from starsieve.curves.io.assembly import assemble
from starsieve.curves.io.formats.frames import is_table
from starsieve.curves.io.points import Points
from starsieve.curves.io.reader import read_table
from starsieve.curves.lightcurves import LightCurves
from starsieve.curves.partition import Partition, plan
from starsieve.curves.request import Columns, Request
from starsieve.curves.summary import ReadSummary
from starsieve.files.listing import Inputs, list_files
from starsieve.parallel import thread_imap


def read_curves(
    inputs: Inputs | Any,
    band: str | None = None,
    columns: Columns = None,
    match: float | None = None,
    one_star: bool = False,
    reference_mag: float | None = None,
) -> LightCurves:
    """Read and clean all the stars of an input.

    Parameters
    ----------
    inputs : path, table, or a list of either
        Files, folders, globs or archives, or what `LightCurves.from_object` takes.
    band : str, optional
        The bands to keep, as in "g,r", the main one first. By default all are kept, and the
        main one is the fullest of the star's file.
    columns : str or dict, optional
        The names of unusual columns, as in "time=T,mag=M,err=E,id=I".
    match : float, optional
        Join the ids that lie within this many arcseconds.
    one_star : bool
        Join everything into one star.
    reference_mag : float, optional
        The AB magnitude that a difference curve was measured from, where the file lacks it.

    Returns
    -------
    LightCurves
        A file that cannot be read gives a star whose `status` says why. `StarsieveError` is
        raised only if no file can be read.

    Examples
    --------
    >>> table = {"mjd": [1.0, 2.0, 3.0], "mag": [15.1, 15.6, 15.2], "band": ["r", "g", "r"]}
    >>> read_curves(table).band_names(0)
    ['r', 'g']
    """
    request = Request.parse(band, columns, match, one_star, reference_mag)
    is_list = hasattr(inputs, "__getitem__") and not isinstance(inputs, str)
    if is_table(inputs) or (is_list and len(inputs) and is_table(inputs[0])):  # type: ignore
        return _read_objects(inputs, request)
    return LightCurves.concatenate(list(iter_curves(inputs, *request)))


def iter_curves(
    inputs: Inputs,
    band: str | None = None,
    columns: Columns = None,
    match: float | None = None,
    one_star: bool = False,
    reference_mag: float | None = None,
) -> Iterator[LightCurves]:
    """Like `read_curves` on files, in batches of whole stars that keep memory flat.

    Parameters
    ----------
    inputs, band, columns, match, one_star, reference_mag
        As for `read_curves`.

    Yields
    ------
    LightCurves

    Examples
    --------
    >>> import numpy as np
    >>> np.savetxt("star.dat", [[1.0, 15.1], [2.0, 15.3]])
    >>> [batch.ids for batch in iter_curves("star.dat")]
    [['star']]
    """
    request = Request.parse(band, columns, match, one_star, reference_mag)
    return _summed_up(thread_imap(Partition.read, plan(list_files(inputs), request)))


def from_object(
    table: Any, band: str | None = None, columns: Columns = None, id: str | None = None
) -> LightCurves:
    """Read tables in memory, whose columns are recognised as in a file.

    Parameters
    ----------
    table : object, or a collection of them
        An Astropy `Table` or `TimeSeries`, a Lightkurve curve, a dict of arrays, or a frame of
        pandas, nested-pandas or Polars.
    band, columns : str, optional
        As for `read_curves`.
    id : str, optional
        Names the star of a table that has no id column.
    """
    return _read_objects(table, Request.parse(band, columns), id)


LightCurves.from_object = staticmethod(from_object)


def stars_of(tables: Iterable[Any], request: Request, star: str | None = None) -> LightCurves:
    """Each table is treated as a file that is named by its position."""
    parts = [read_table(table, str(number), request, star) for number, table in enumerate(tables)]
    parts = [points for points in parts if len(points)]
    return assemble(Points.concatenate(parts), request) if parts else LightCurves.from_arrays([])


def _read_objects(tables: Any, request: Request, star: str | None = None) -> LightCurves:
    is_many = not is_table(tables) and (isinstance(tables, Iterable) or hasattr(tables, "__len__"))
    curves = stars_of(tables if is_many else [tables], request, star)
    return LightCurves.concatenate(list(_summed_up([curves]))) if len(curves) else curves


def _summed_up(batches: Iterable[LightCurves]) -> Iterator[LightCurves]:
    summary = ReadSummary()
    for curves in batches:
        summary.add(ReadSummary.of(curves))
        yield curves
    summary.check_usable()
    summary.announce()
