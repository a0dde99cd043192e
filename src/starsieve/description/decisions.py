"""Trace a star's answer to the stage of the model that gave it."""

from collections.abc import Iterator

import numpy as np

from starsieve.arrays import Floats, Mask
from starsieve.description.reasons import Explainer
from starsieve.description.records import Description
from starsieve.features.registry import SEARCHED
from starsieve.model import Model
from starsieve.model.agreement import AgreementStage
from starsieve.model.finding import OUTBURST
from starsieve.model.predictions import ABSTAINED, NOT_VARIABLE
from starsieve.model.sieve import Sifting
from starsieve.model.stages import ClassStage


def explain(model: Model, sifting: Sifting, at: int, star: Description) -> Iterator[str]:
    """Why the model answered as it did for the star at this place."""
    only = np.arange(len(sifting.searched)) == at
    if star.status == NOT_VARIABLE:
        yield from _why_constant(sifting, only, star)
    elif star.status == ABSTAINED:
        yield f"No class is likely enough: the best has a probability of {star.probability:.2f}."
    elif star.class_ is None:
        yield f"It cannot be classified ({star.status.rstrip('.')})."
    elif star.class_ == "CV" and OUTBURST in star.cautions:
        yield "One night stays far too bright, as in a dwarf nova's outburst."
    else:
        stage, features = _deciding_stage(model, sifting, only)
        if overruled := _overruled(model, sifting, at, stage, features, star):
            yield overruled
        elif stage.novelty and (reasons := list(Explainer(model, stage).reasons(star, features))):
            yield from reasons
        else:
            yield f"The model gives {star.class_} {star.probability:.2f}, and no trait stands out."
        if not stage.uses_period and star.period:
            yield "The class was settled without the period."
    if star.class_ and at in sifting.predictions.reasons:  # what its colour and distance say
        yield sifting.predictions.reasons[at]


def _deciding_stage(model: Model, sifting: Sifting, only: Mask) -> tuple[ClassStage, Floats]:
    """The last class stage that answered for the star, and the features that it saw."""
    first, *later = (stage for stage in model.sieve if isinstance(stage, ClassStage))
    for stage in reversed(later) if sifting.searched[only].any() else ():
        features = sifting.inputs.columns(stage.features, only, stage.uses_period)[0]
        if not np.isnan(features[[name in SEARCHED for name in stage.features]]).all():
            return stage, features
    return first, sifting.inputs.columns(first.features, only, first.uses_period)[0]


def _overruled(
    model: Model, sifting: Sifting, at: int, stage: ClassStage, features: Floats, star: Description
) -> str | None:
    """A sentence if the stage's own choice was taken away for its period or amplitude."""
    found = sifting.predictions
    choice = int((stage.predictor.predict_proba(features[None])[0] * sifting.weights).argmax())
    checks = [check for check in model.sieve if isinstance(check, AgreementStage)]
    by_curve = found.codes if found.curve_codes is None else found.curve_codes
    if not checks or choice in (found.probabilities[at].argmax(), by_curve[at]):
        return None
    shortest, longest, least, most = checks[0].limits[choice]
    if shortest <= (star.period or -1) <= longest and least <= found.amplitude[at] <= most:
        return None  # something else decided
    amplitude = f" and an amplitude of {least:g} to {most:g} mag" if most < np.inf else ""
    period = f"of {shortest:g} to {longest:g} d" if longest < np.inf else f"above {shortest:g} d"
    return (
        f"It looks most like {model.classes[choice]}, but that needs a period {period}{amplitude}, "
        f"which the search did not find. {model.classes[by_curve[at]]} is only the best of the "
        "classes that are left."
    )


def _why_constant(sifting: Sifting, only: Mask, star: Description) -> Iterator[str]:
    if star.variability is None:
        yield "It passes every test for noise."
    else:
        yield f"The probability that it varies is {star.variability:.2g}."
    names = "pooled_scatter", "pooled_scatter_over_error"
    assert sifting.inputs.measurements
    scatter, over_error = sifting.inputs.measurements.columns(names, only)[0]
    against = f", which is {over_error:.1f} times its errors" if over_error > 0 else ""
    yield f"It scatters by {scatter:.2g} mag{against}."
    if (chance := sifting.predictions.false_alarm[only][0]) >= 0:
        yield f"Its best period has a false-alarm probability of {chance:.2g}."
    elif not sifting.searched[only].any():
        yield 'It was set aside before a full period search, which `period="always"` forces.'
