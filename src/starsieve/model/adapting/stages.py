"""Each stage of a model as it is once it has seen the labelled stars."""

from dataclasses import replace

import numpy as np

from starsieve.arrays import Floats
from starsieve.model.adapting.correction import Stars, corrected
from starsieve.model.agreement import MAY_HAVE, AgreementStage
from starsieve.model.model import Model
from starsieve.model.sieve import Inputs, Stage
from starsieve.model.stages import ClassStage
from starsieve.model.training.examples import Examples, class_codes
from starsieve.predictors import Predictor
from starsieve.predictors.constant import Constant
from starsieve.predictors.novelty import NoveltyScale

N_STAND_INS = 16  # a class or subtype
OWN_PROTOTYPES = 0.25  # the most of a known class's prototypes that labelled stars replace
MOST_LEFT_OUT = 20


def adapted_model(model: Model, examples: Examples) -> Model:
    """New classes and subtypes come after the model's own. Other stages stay as they are."""
    classes = [*model.classes, *(name for name in examples.classes if name not in model.classes)]
    pairs, places = examples.subtype_codes()
    subtypes = [*model.subtypes, *(pair for pair in pairs if pair not in model.subtypes)]
    y = class_codes(examples.labels, classes)
    finer = np.array([*map(subtypes.index, pairs), -1])[places]
    inputs, n_new = Inputs(model.all_features, examples.table.X), len(classes) - len(model.classes)

    def adapted(stage: Stage) -> Stage:
        if isinstance(stage, AgreementStage):
            limits = np.vstack([stage.limits, np.tile([0, np.inf], (n_new, 2))])
            roles = np.append(stage.roles, np.full(n_new, MAY_HAVE))
            return replace(stage, roles=roles, limits=limits)
        if not isinstance(stage, ClassStage):
            return stage
        X = inputs.columns(stage.features, np.ones(len(y), bool), stage.uses_period)
        stand_ins = _stand_ins(dict(enumerate(stage.typical_stars)), Stars(X, y))
        with_subtype = Stars(X[finer >= 0], finer[finer >= 0])
        return replace(
            stage,
            predictor=corrected(stage, stage.predictor, Stars(X, y), stand_ins, len(classes)),
            sure_from=np.append(stage.sure_from, np.full(n_new, stage.sure_from.max())),
            novelty=_familiar_with(stage, Stars(X, y)),
            subtypes=_subtypes(model, stage, with_subtype, len(subtypes)),
        )

    return model.with_stages(
        [adapted(stage) for stage in model.sieve],
        classes=classes,
        subtypes=subtypes,
        costs=_with_usual_costs(model.costs, n_new),
        recipe=model.recipe | {"priors": "uniform"},
        importances=None,
    )


def _stand_ins(typical: dict[int, Floats], labelled: Stars) -> Stars:
    parts = {code: X[:N_STAND_INS] for code, X in typical.items() if code not in labelled.y}
    codes = np.repeat(np.array(list(parts), np.int64), [len(X) for X in parts.values()])
    return Stars(np.concatenate([labelled.X[:0], *parts.values()]), codes)


def _subtypes(model: Model, stage: ClassStage, labelled: Stars, count: int) -> Predictor | None:
    if not len(labelled.y):
        return stage.subtypes
    before = stage.subtypes or Constant(np.full(count, 1 / count))
    owners = np.array([model.classes.index(owner) for owner, _ in model.subtypes], np.int64)
    typical: dict[int, Floats] = {}
    for owner in np.unique(owners):
        X, codes = stage.typical_stars[owner], np.flatnonzero(owners == owner)
        given = codes[before.predict_proba(X)[:, codes].argmax(axis=1)]
        typical |= {code: X[given == code] for code in codes.tolist()}
    return corrected(stage, before, labelled, _stand_ins(typical, labelled), count)


def _familiar_with(stage: ClassStage, labelled: Stars) -> NoveltyScale:
    """A known class gains the labelled stars as prototypes, and a new class is made of them."""
    scale = stage.novelty
    assert scale
    n_known, _, n_prototypes = scale.prototypes.shape
    looks_like = stage.predictor.predict_proba(labelled.X)
    parts = []
    for code in range(max(n_known, labelled.y.max() + 1)):
        X = labelled.X[labelled.y == code][:, stage.seen]
        if code < n_known:
            parts.append(part := _one_class(scale, code))
            own = (scale.rescale(X) * scale.relevance)[: int(OWN_PROTOTYPES * n_prototypes)]
            part.prototypes[0, :, n_prototypes - len(own) :] = own.T
        else:
            nearest = int(looks_like[labelled.y == code].sum(axis=0).argmax())
            parts.append(_new_class(_one_class(scale, nearest), X))
    names = "means", "whiteners", "prototypes", "typical"
    joined = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
    return replace(scale, **joined)


def _one_class(scale: NoveltyScale, code: int) -> NoveltyScale:
    return replace(
        scale,
        means=scale.means[[code]],
        whiteners=scale.whiteners[[code]],
        prototypes=scale.prototypes[[code]],
        typical=scale.typical[[code]],
    )


def _new_class(nearest: NoveltyScale, X: Floats) -> NoveltyScale:
    """It borrows the nearest class's shape. Its usual distances are those of a star left out."""

    def around(X: Floats) -> NoveltyScale:
        scores = nearest.rescale(X)
        repeated = np.resize(scores * nearest.relevance, nearest.prototypes.shape[:0:-1])
        return replace(nearest, means=scores.mean(axis=0)[None], prototypes=repeated.T.copy()[None])

    if len(X) == 1:
        return around(X)
    left_out = range(min(len(X), MOST_LEFT_OUT))
    first = np.zeros(1, np.int64)
    distances = [around(np.delete(X, at, axis=0)).distances(X[[at]], first) for at in left_out]
    return replace(around(X), typical=np.maximum(np.median(distances, axis=0), nearest.typical))


def _with_usual_costs(costs: Floats | None, n_new: int) -> Floats | None:
    """A mistake about a new class costs what the others do on average."""
    if costs is None:
        return None
    usual = costs[~np.eye(len(costs), dtype=bool)].mean()
    widened = usual * (1 - np.eye(len(costs) + n_new))
    widened[: len(costs), : len(costs)] = costs
    return widened
