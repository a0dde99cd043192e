"""The labelled sets of real stars, under the model's names for classes and subtypes."""

import zlib
from functools import cache
from pathlib import Path

import polars as pl

from starsieve import LightCurves, read_curves
from starsieve.model.training.rows import RealStars, RowMaker, real_rows

CONSTANT, OTHER = "CONST", "OTHER"
ROUNDS, INFRARED_ROUNDS = 20, 3

# File, telescope and credit. A telescope's sets are left out together.
SETS = {
    "curves/ogle3.tar.gz": ("OGLE", "OGLE-III catalogue (Soszyński, Poleski, Graczyk et al.)"),
    "curves/ogle3-other.tar.gz": (
        "OGLE",
        "OGLE-III catalogue (Soszyński, Poleski, Graczyk et al.)",
    ),
    "sky/ogle4-cepheids.parquet": ("OGLE", "OGLE-IV Cepheids (Soszyński et al. 2015)"),
    "sky/ogle-dwarf-novae.parquet": ("OGLE", "OGLE dwarf novae (Mróz et al. 2015)"),
    "sky/ogle-microlensing.parquet": ("OGLE", "OGLE-II, and the OGLE-IV Early Warning System"),
    "curves/catalina.parquet": ("Catalina", "Catalina southern catalogue (Drake et al. 2017)"),
    "sky/catalina-north.parquet": ("Catalina", "Catalina periodic variables (Drake et al. 2014)"),
    "sky/catalina-field.parquet": ("Catalina", "Catalina stars of MANTRA (Neira et al. 2020)"),
    "sky/catalina-transients.parquet": ("Catalina", "Catalina Real-Time Transient Survey"),
    "curves/asas.parquet": ("ASAS", "ASAS (Pojmański), with labels by Richards et al. 2012"),
    "sky/asas-catalogue.parquet": ("ASAS", "ASAS Catalog of Variable Stars (Pojmański)"),
    "sky/sdss-stripe82.parquet": (
        "SDSS",
        "SDSS Stripe 82 (MacLeod et al. 2012; Sesar et al. 2010)",
    ),
    "sky/ztf-field.parquet": ("ZTF", "ZTF, in SNAD's sample"),
    "sky/ztf-quasars.parquet": ("ZTF", "ZTF quasars (the sample of arXiv:2309.02516)"),
    "sky/ztf-young-stars.parquet": ("ZTF", "ZTF young stars (Hillenbrand et al. 2022)"),
    "sky/ztf-supernovae.parquet": ("ZTF", "ZTF Bright Transient Survey"),
    "sky/kepler.parquet": (
        "Kepler",
        "NASA Kepler (Audenaert et al. 2021; Kirk et al. 2016; McQuillan et al.)",
    ),
    "sky/k2-young-stars.parquet": ("Kepler", "NASA K2, collected by the NAPYSOs project"),
    "sky/gaia.parquet": ("Gaia", "ESA Gaia DR3 (Rimoldini et al. 2023)"),
}
# An automatic classifier made these labels, so nothing is scored on them.
UNSCORED = ("asas-catalogue",)

SUBTYPES = {
    "RRLYR": {
        "RRAB": ("RRab", "Blazhko", "RR_Lyrae_FM"),
        "RRC": ("RRc", "RRe", "RR_Lyrae_FO"),
        "RRD": ("RRd", "RR_Lyrae_DM"),
    },
    "CEP": {"DCEP": ("F",), "DCEPS": ("1", "2"), "DCEP(B)": ("12", "F1", "MultiMode_Cepheid")},
    "T2CEP": {"CWB": ("BLHer",), "CWA": ("WVir", "pWVir"), "RV": ("RVTau", "RV_Tauri")},
    "ECL": {
        "EA": ("detached", "Beta_Persei"),
        "EB": ("Beta_Lyrae",),
        "EW": ("contact", "W_Ursae_Maj"),
    },
    "LPV": {"M": ("Mira",), "SR": ("SRV", "OSARG", "Semireg_PV", "SARG_A", "SARG_B", "LSP")},
}
# Kinds that the older sets list as outside their seven classes.
RELABELLED = {
    **{"RS_CVn": "ROT", "ChemPeculiar": "ROT", "ClassT_Tauri": "YSO", "Herbig_AEBE": "YSO"},
    **{"DPV": OTHER, "RCB": OTHER},
}


def is_learned():
    """A quarter of the stars is held out, and two sets' labels are partly wrong for our classes."""
    cycle = pl.col("best_period") / pl.col("best_period_cycles")
    contact_binary = (
        (pl.col("set") == "asas-catalogue") & (pl.col("label") == "DSCT") & (cycle > 0.11)
    )
    any_cepheid = (pl.col("set") == "gaia") & (pl.col("label") == "CEP")
    return ~(pl.col("held_out") | (pl.col("label") == OTHER) | contact_binary | any_cepheid)


def training_rows(data, folder=None, on_making=None, n_infrared=INFRARED_ROUNDS):
    """The rows of the real stars that are learned from, and of those made from them."""

    def kept(name, make):
        if folder is None:
            return make()
        if not (path := Path(folder, f"{name}.parquet")).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            make().write_parquet(path)
        return pl.read_parquet(path)

    @cache
    def maker():
        made = RowMaker(read_sets(data).filter(learned.to_numpy()), real.filter(learned))
        if on_making:
            on_making(made)
        return made

    real = kept("real", lambda: real_rows(read_sets(data)))
    learned = real.select(is_learned()).to_series()
    rounds = [kept(n, lambda n=n: maker().round(n)) for n in range(ROUNDS)]
    for n in range(n_infrared):
        rounds.append(kept(f"infrared-{n}", lambda n=n: maker().infrared_round(n)))
    rows = pl.concat([real.filter(learned), *rounds], how="diagonal_relaxed")
    # These young stars show spots and nothing else, and would teach that K2's rotators are young.
    left = pl.col("pooled_unexplained")
    is_spotted = (left < 0.3) | ((left < 0.5) & (pl.col("best_period_amplitude") < 0.07))
    spotted = real.filter(is_spotted, pl.col("best_period") < 20, set="k2-young-stars")["id"]
    label = pl.when(pl.col("id").is_in(spotted.implode())).then(pl.lit("ROT")).otherwise("label")
    return rows.with_columns(label=label)


@cache
def read_sets(data):
    """Every usable star of the sets in the folder `data`."""
    parts = [_read_set(Path(data, file), *source) for file, source in SETS.items()]
    curves, facts = zip(*parts, strict=True)
    return RealStars(LightCurves.concatenate(curves), pl.concat(facts))


def _read_set(path, telescope, credit):
    name = path.name.partition(".")[0]
    curves = read_curves(path)
    curves = curves.take(curves.all_bands.usable)
    listed = pl.read_csv(path.with_name(f"{name}.labels.csv"), infer_schema=False)
    listed = pl.DataFrame({"id": curves.ids}).join(listed, "id", "left", maintain_order="left")
    labels = [
        RELABELLED.get(subtype) or RELABELLED.get(label, label or OTHER)
        for label, subtype in listed["label", "subtype"].rows()
    ]
    return curves, listed.select(
        "id",
        set=pl.lit(name),
        telescope=pl.lit(telescope),
        credit=pl.lit(credit),
        label=pl.Series(labels),
        subtype=pl.Series(list(map(_subtype, labels, listed["subtype"]))),
        period=pl.col("period").cast(pl.Float64),
        held_out=pl.Series([zlib.crc32(star.encode()) % 4 == 0 for star in curves.ids]),
    )


def _subtype(label, published):
    known = SUBTYPES.get(label, {}).items()
    return next((ours for ours, theirs in known if published in (ours, *theirs)), "")
