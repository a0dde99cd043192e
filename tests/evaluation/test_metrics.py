import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics

from starsieve.cli.scores import print_evaluation
from starsieve.evaluation import Evaluation


def simulate(seed=0, rows=90, classes=("a", "b", "c")):
    random = np.random.default_rng(seed)
    truth = np.arange(rows) % len(classes)
    odds = random.random((rows, len(classes))) + 0.4 * np.eye(len(classes))[truth]
    probabilities = odds / odds.sum(axis=1, keepdims=True)
    ids = [f"row{row}" for row in range(rows)]
    return Evaluation(list(classes), ids, truth, probabilities, probabilities.argmax(axis=1))


@given(st.integers(0, 1000), st.integers(6, 60))
def test_scores_equal_scikit_learns(seed, rows):
    scored = simulate(seed, rows)
    truth, predicted = scored.truth, scored.predicted
    assert (scored.confusion == metrics.confusion_matrix(truth, predicted)).all()
    assert scored.accuracy == pytest.approx(metrics.accuracy_score(truth, predicted))
    assert scored.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(truth, predicted)
    )
    assert scored.roc_auc == pytest.approx(
        metrics.roc_auc_score(truth, scored.probabilities, multi_class="ovr")
    )
    for code in range(3):
        assert scored.specificity[code] == pytest.approx(
            metrics.recall_score(truth != code, predicted != code)
        )


def test_intervals_are_wilsons():
    scored = simulate()
    for code in range(3):
        expected = binomtest(int(scored.confusion[code, code]), 30).proportion_ci(method="wilson")
        assert scored.sensitivity_interval[code] == pytest.approx(tuple(expected))
        rejected = int(((scored.truth != code) & (scored.predicted != code)).sum())
        expected = binomtest(rejected, 60).proportion_ci(method="wilson")
        assert scored.specificity_interval[code] == pytest.approx(tuple(expected))


def test_the_interval_of_balanced_accuracy_covers_the_true_value_95_times_in_100():
    random = np.random.default_rng(0)
    truth = np.repeat([0, 1], [60, 12])
    covered = []
    for _ in range(1000):
        predicted = np.where(random.random(72) < np.where(truth, 0.7, 0.9), truth, 1 - truth)
        scored = Evaluation(["a", "b"], [""] * 72, truth, np.eye(2)[predicted], predicted)
        low, high = scored.balanced_accuracy_interval
        covered.append(low <= 0.8 <= high)
    assert 0.93 < np.mean(covered) < 0.98


def test_the_interval_of_balanced_accuracy_holds_near_perfection():
    truth = np.repeat([0, 1], 15)
    predicted = truth ^ np.isin(np.arange(30), [0, 15])
    scored = Evaluation(["a", "b"], [""] * 30, truth, np.eye(2)[predicted], predicted)
    pooled = binomtest(28, 30).proportion_ci(method="wilson")
    assert scored.balanced_accuracy_interval[1] == pytest.approx(pooled.high)


def test_repeats_do_not_narrow_the_intervals():
    once = simulate()
    again = np.tile(np.arange(90), 5)
    repeated = Evaluation(
        once.classes,
        once.ids * 5,
        once.truth[again],
        once.probabilities[again],
        once.predicted[again],
        repeat=np.repeat(np.arange(5), 90),
    )
    for name in ("accuracy", "balanced_accuracy", "sensitivity", "specificity"):
        assert getattr(repeated, f"{name}_interval") == pytest.approx(
            getattr(once, f"{name}_interval")
        )
    assert repeated.predictions_frame()["repeat"].n_unique() == 5


@pytest.fixture
def awkward():
    """A class without rows, and a row without a class."""
    probabilities = np.array([[0.8, 0.1, 0.1], [np.nan] * 3, [0.1, 0.7, 0.2], [0.2, 0.3, 0.5]])
    classes = ["[red]a", "b", "absent"]
    return Evaluation(
        classes, list("wxyz"), np.array([0, 0, 1, 1]), probabilities, np.array([0, -1, 1, 2])
    )


def test_no_class_is_wrong_and_a_class_without_rows_has_no_sensitivity(awkward):
    printed = json.loads(json.dumps(awkward.to_json(), allow_nan=False))
    assert printed["accuracy"] == printed["balanced_accuracy"] == 0.5
    assert printed["sensitivity"] == {"[red]a": 0.5, "b": 0.5, "absent": None}
    assert printed["specificity"] == {"[red]a": 1.0, "b": 1.0, "absent": 0.75}
    assert printed["confusion"] == [[1, 0, 0], [0, 1, 1], [0, 0, 0]]
    assert printed["unclassified"] == {"[red]a": 1, "b": 0, "absent": 0}


def test_predictions_name_the_classes(awkward):
    frame = awkward.predictions_frame()
    assert frame.columns[:5] == ["id", "label", "class", "probability", "p_[red]a"]
    assert frame["class"].to_list() == ["[red]a", None, "b", "absent"]
    assert frame["probability"].to_list() == [0.8, None, 0.7, 0.5]


def test_the_terminal_shows_markup_as_text(awkward, capsys):
    print_evaluation(awkward)
    shown = capsys.readouterr().out
    assert shown.count("[red]a") == 3
    assert "(none)" in shown
    assert "0.500 [0.095, 0.905]" in shown


def test_a_wide_confusion_matrix_is_not_cut(capsys):
    names = [f"subtype-number-{number}" for number in range(12)]
    print_evaluation(simulate(classes=names))
    assert capsys.readouterr().out.splitlines()[1].split() == names
