"""A catalogue's positions, in degrees."""

import polars as pl

from starsieve.catalogues.columns import find, key_of, nothing, numbers, where
from starsieve.files.cells import to_numbers

# Right ascension and declination, the best pair first.
PAIRS = (
    ("ra rightascension", "dec de decl declination"),
    ("raicrs", "deicrs decicrs"),
    ("raj2000 ra2000", "dej2000 decj2000 de2000 dec2000 decl2000"),
    ("radeg ramean meanra coordra", "dedeg decdeg decmean meandec coorddec"),
    ("alphaj2000", "deltaj2000"),
    ("rahms rahour rahours", "dedms decdms dec de"),
)
BOTH = "coords coordinates coord radec j20000 j2000"  # one column, as in VSX and the GCVS
MOTION = ("pmra pmracosdec", "pmdec pmde", "refepoch epoch eppos")
GAIA_COLUMNS, GAIA_EPOCH = "sourceid source dr3name photgmeanmag", 2016.0
_PARTS = r"^(?<sign>[+-]?)\s*(?<whole>\d+) (?<minutes>\d+\.?\d*)(?: (?<seconds>\d+\.?\d*))?$"


def position_columns(columns: list[str]) -> list[str]:
    """The one, two or seven columns that hold the position; none if there are none."""
    for ra_keys, dec_keys in PAIRS:
        if (ra := find(columns, ra_keys)) and (dec := find(columns, dec_keys)):
            return [ra, dec]
    if set(split := ["RAh", "RAm", "RAs", "DE-", "DEd", "DEm", "DEs"]) <= set(columns):
        return split
    return [both] if (both := find(columns, BOTH)) else []


def positions_of(frame: pl.DataFrame) -> pl.DataFrame:
    """The columns `ra` and `dec`, both null where either is missing or impossible."""
    names = position_columns(frame.columns)
    if not names or any(frame.schema[name].is_nested() for name in names):
        return pl.DataFrame({"ra": nothing(len(frame)), "dec": nothing(len(frame))})
    ra, dec = _two_columns(frame, names)
    in_hours = "hour" in names[0].lower() or names[0].lower().endswith(("(h)", "[h]"))
    angles = pl.DataFrame({"ra": _degrees(ra, 15, 15 if in_hours else 1), "dec": _degrees(dec)})
    ra, dec = numbers(angles, "ra", -180.001, 360.001), numbers(angles, "dec", -90.001, 90.001)
    is_given = (ra.abs() + dec.abs()) > 0
    return pl.DataFrame({"ra": where(is_given, ra % 360), "dec": where(is_given, dec)})


def motions_of(frame: pl.DataFrame) -> pl.DataFrame:
    """`pm_ra` and `pm_dec` in milliarcseconds a year, 0 unless `epoch`, a year, is known too."""
    pm_ra, pm_dec, given = (find(frame.columns, keys) for keys in MOTION)
    epoch, ra = numbers(frame, given, 1800, 2200), position_columns(frame.columns)[0]
    if ra.startswith("_"):  # VizieR has moved these itself
        epoch = nothing(len(frame)).fill_null(2000)
    elif "2000" in key_of(ra):
        epoch = epoch.fill_null(2000)
    elif find(frame.columns, GAIA_COLUMNS):
        epoch = epoch.fill_null(GAIA_EPOCH)
    moves = (where(epoch > 0, numbers(frame, name, -11_000, 11_000)) for name in (pm_ra, pm_dec))
    motions = pl.DataFrame(dict(zip(("pm_ra", "pm_dec"), moves, strict=True))).fill_null(0)
    return motions.with_columns(epoch=epoch.fill_null(2000))


def _two_columns(frame: pl.DataFrame, names: list[str]) -> list[pl.Series]:
    if len(names) == 2:
        return [frame[name] for name in names]
    text = [frame[name].cast(pl.String) for name in names]
    if len(names) == 7:
        ra, dec = (pl.concat_str(part, separator=" ") for part in (text[:3], text[4:]))
        return pl.select(ra=ra, dec=text[3].fill_null("") + dec).get_columns()
    signed = text[0].str.extract_groups(r"^(.*?\d[^+\-−]*?)[\s,]*([+\-−].*)$").struct.unnest()
    plain = text[0].str.extract_groups(r"^\s*([^\s,]+)[\s,]+(\S+)\s*$").struct.unnest()
    return [first.fill_null(second) for first, second in zip(signed, plain, strict=True)]


def _degrees(cells: pl.Series, sexagesimal_unit: int = 1, decimal_unit: int = 1) -> pl.Series:
    """Reads 12.5, 12 30 00, 12:30.0, 12h30m00s, 12°30′00″ and 123000.0."""
    if cells.dtype != pl.String:
        return cells.cast(pl.Float64, strict=False) * decimal_unit
    decimal = to_numbers(cells) * decimal_unit
    odd = (cells.is_not_null() & (decimal.is_null() | cells.str.contains(r"^\W*\d{6}"))).arg_true()
    text = cells.gather(odd).str.replace("−", "-").str.replace(",", ".")
    text = text.str.replace_all(r"[^\d.+-]+", " ").str.strip_chars()
    parts = text.str.replace(r"^([+-]?\d\d)(\d\d)(\d\d)", "$1 $2 $3").str.extract_groups(_PARTS)
    sign, *numerals = parts.struct.unnest()
    whole, minutes, seconds = (part.cast(pl.Float64) for part in numerals)
    size = whole + minutes / 60 + seconds.fill_null(0) / 3600
    angle = size * sexagesimal_unit * (1 - 2 * (sign == "-").cast(pl.Float64))
    return decimal.scatter(odd, where((minutes <= 60) & (seconds.fill_null(0) <= 60), angle))
