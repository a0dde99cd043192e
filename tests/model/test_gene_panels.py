"""From samples to a list or a panel: the checks, the design, and a second cohort."""

import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import starsieve
from starsieve import Recipe, StarsieveError, Table
from starsieve.cli import app
from starsieve.evaluation import evaluate
from starsieve.evaluation.intervals import area_interval
from starsieve.tables import transform, write_table

N = 40
ROWS = np.arange(N)
Y = np.where(ROWS < 20, "ill", "well")
BATCH = np.repeat([1, 2, 1, 2], [16, 4, 4, 16])
IDS = [f"s{row}" for row in ROWS]


def table_of(X, y=Y, **facts):
    return Table(X * 1.0, [f"g{at}" for at in range(X.shape[1])], IDS, y, extras=facts)


def counts(seed=0, rise=4, **facts):
    """The first five of 200 genes are the most abundant, and rise in the ill."""
    means = np.sort(np.random.default_rng(9).lognormal(4, 1.5, 200))[::-1] * np.ones((N, 1))
    means[:20, :5] *= rise
    random = np.random.default_rng(seed)
    return table_of(random.poisson(means * random.gamma(20, 1 / 20, means.shape)), **facts)


def found(table, groups=None, **recipe):
    recipe = Recipe(select="ftest", fdr=0.01, **recipe)
    return set(starsieve.select(table, recipe=recipe, groups=groups).to_frame()["column"])


def test_tmm_undoes_the_composition_that_logcpm_warns_of(caplog):
    assert found(counts(), transform="counts") == set(range(5))
    assert "composition" not in caplog.text
    assert len(found(counts(), transform="logcpm")) > 100
    assert "composition differs" in caplog.text


def test_clr_does_not_depend_on_the_depth():
    rows = table_of(np.tile([0, 2, 8, 16], (N, 1)) * (1 + ROWS[:, None]))
    assert pytest.approx(np.tile([-2, -1, 1, 2], (N, 1))) == transform(rows, "clr").X


def changed(change):
    return replace(table := counts(rise=1), X=change(table.X))


@pytest.mark.parametrize(
    ("table", "name", "words"),
    [
        (changed(lambda X: X * (ROWS != 3)[:, None]), "counts", "no reads at all: s3"),
        (changed(lambda X: X // np.where(ROWS == 7, 50, 1)[:, None]), "logcpm", "reads: s7 ("),
        (changed(lambda X: X // np.where(ROWS < 20, 5, 1)[:, None]), "counts", "depth of seq"),
        (changed(lambda X: np.log2(X + 1)), "log2", "logged already"),
        (changed(lambda X: (X - X.mean(0)) / X.std(0)), None, "scaled to variance 1"),
        (changed(lambda X: np.where(X % 9, 20 + np.log(X + 1), 0)), None, "add `missing=0`"),
        (replace(counts(), y=np.append(Y[:-1], "Well")), "counts", "one sample: Well (s39)"),
        (changed(lambda X: X * (ROWS != 3)[:, None]), "log2", "no reads or values: s3"),
        (changed(lambda X: np.where(X % 9, np.log(X + 1), -999)), None, "add `missing=-999`"),
        (counts(run=BATCH), "counts", "run leans on the class"),
        (counts(rise=1, run=ROWS % 2), "counts", ""),
        (counts(rise=1), "logcpm", ""),
    ],
)
def test_trouble_in_the_samples_is_named(table, name, words, caplog):
    found(table, transform=name)
    assert words in caplog.text if words else not caplog.text


def test_covariates_that_are_missing_constant_or_the_class_itself(caplog):
    table = counts(
        age=np.where(ROWS == 6, np.nan, 30 + ROWS % 7), lab=np.full(N, "x"), day=ROWS // 10 * 1.0
    )
    assert found(table, transform="counts", covariates=["age", "lab"]) == set(range(5))
    assert "without a value of age: s6" in caplog.text
    assert "lab is constant" in caplog.text
    with pytest.raises(StarsieveError, match="cannot be told apart from plate"):
        found(counts(plate=ROWS // 10, age=ROWS % 7), covariates=["age", "plate"])
    with pytest.raises(StarsieveError, match="use `covariates="):
        found(table, groups=ROWS % 2)


@pytest.mark.parametrize(
    ("labels", "name", "is_measured"),
    [
        (ROWS % 3, "label", False),
        (ROWS % 2 * 7.5, "dose", False),
        (ROWS % 13, "cluster", False),
        (ROWS % 4 + 1, "age_months", True),
        (ROWS % 16, "label", True),
        (ROWS % 3 * 50, "label", True),
        (ROWS % 4 / 2, "class", True),
    ],
)
def test_numbers_are_classes_only_where_they_plainly_are_codes(labels, name, is_measured):
    design = starsieve.select(replace(counts(), y=labels, label_name=name)).design
    assert ("continuous" in design["Outcome"]) == is_measured


def test_reads_in_the_oldest_sample_alone_are_no_discovery():
    X = np.random.default_rng(0).poisson(9, (N, 50)) * (np.arange(50) > 0)
    X[-1, 0] = 15
    tests = starsieve.select(
        table_of(X), np.append(ROWS[1:] / N, 30), Recipe(transform="logcpm")
    ).tests
    assert tests.p_values[0] < 1e-20 < 1 / N <= tests.q_values[0]


def test_noise_with_a_confounded_batch_is_classified_by_chance():
    random, scores = np.random.default_rng(0), []
    for _ in range(4):
        X = random.normal(size=(N, 100)) + np.outer(BATCH, random.normal(size=100))
        recipes = (Recipe(select="ftest", classifier="bayes", covariates=c) for c in ([], "batch"))
        scores.append(
            [
                evaluate(table_of(X, batch=BATCH), recipe=r, folds=4).balanced_accuracy
                for r in recipes
            ]
        )
    assert np.mean(scores, axis=0) == pytest.approx([0.8, 0.5], abs=0.08)


def test_a_panel_carries_its_steps_to_a_second_cohort(tmp_path, caplog):
    sheet = pl.DataFrame({"id": IDS, "age": 64.0 - ROWS % 9, "batch": BATCH})
    recipe = Recipe(select="ftest", keep=5, classifier="logistic", transform="counts")
    recipe = replace(recipe, covariates="batch", metadata_features="age")
    starsieve.train(counts(), recipe=recipe, metadata=sheet).save(tmp_path / "m")
    model, new = starsieve.load_model(tmp_path / "m"), counts(1)
    assert sorted(model.feature_names) == ["age", "g0", "g1", "g2", "g3", "g4"]
    seen = model.sift(new, metadata=sheet).inputs.X
    assert seen[:, -1].tolist() == sheet["age"].to_list()
    assert model.sift(new.take_rows([7]), metadata=sheet).inputs.X[0] == pytest.approx(seen[7])
    fewer = replace(new, X=3 * new.X).take_columns(range(1, 150))
    assert (
        pytest.approx(
            np.where(np.array(model.feature_names) == "g0", np.nan, seen), abs=0.2, nan_ok=True
        )
        == model.sift(fewer, metadata=sheet).inputs.X
    )
    assert "lacks 1 of the model's 6 columns: g0" in caplog.text
    with pytest.raises(StarsieveError, match="lacks 4 of"):
        model.classify(new.take_columns(range(4, 200)), metadata=sheet)


def test_a_cohort_that_is_all_called_one_class_draws_a_warning(caplog):
    X = np.random.default_rng(0).normal(size=(N, 30)) + 4 * np.outer(Y == "ill", ROWS[:30] < 3)
    model = starsieve.train(table_of(X), recipe=Recipe(classifier="logistic", transform="rank"))
    model.classify(table_of(X))
    assert not caplog.text
    model.classify(table_of(X - 9 * (ROWS[:30] < 3)))
    assert "40 of 40 rows are called well" in caplog.text
    assert "rank" not in caplog.text


def test_the_interval_of_the_area_covers_it():
    random, covered = np.random.default_rng(0), 0
    for _ in range(300):
        area = (random.normal(1.19, 1, (15, 1)) > random.normal(size=30)).mean()  # truly 0.8
        low, high = area_interval(area, 15, 30)
        covered += low <= 0.8 <= high
    assert 0.93 < covered / 300 < 0.99


def test_the_commands_on_a_sheet_of_samples(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("starsieve.cli.console.start", lambda *given: None)  # it takes the logger
    monkeypatch.chdir(tmp_path)
    write_table(replace(table := counts(), y=None), "counts.csv")
    pl.DataFrame({"id": IDS, "label": Y, "batch": BATCH, "age": 30 + ROWS % 7}).write_csv(
        "samples.csv"
    )

    def run(line):
        app(line.split(), standalone_mode=False)
        return capsys.readouterr().out

    given = "counts.csv --labels samples.csv --transform"
    run(
        f"select {given} counts --method ftest --fdr 0.01 --where age<36 --where id!=s0 "
        "--reference-class ill --report genes.html -o genes.csv"
    )
    assert pl.read_csv("genes.csv")["effect"].to_numpy() == pytest.approx([-2] * 5, abs=0.35)
    page = (tmp_path / "genes.html").read_text()
    assert all(words in page for words in ("ill (17), well (17)", "TMM", "--covariate batch"))
    assert page.index("Volcano") < page.index("The best columns")

    run(
        f"train {given} log2 --metadata-feature age --select ftest --keep 1 "
        "--classifier logistic -o m.sieve"
    )
    info = json.loads(run("info m.sieve --json"))
    (gene, slope), (_, by_age) = info["coefficients"]["well"].items()
    odds = (
        info["intercept"]["well"]
        + slope * np.log2(1 + table.X[:, int(gene[1:])])
        + by_age * (30 + ROWS % 7)
    )
    run("classify counts.csv --model m.sieve --metadata samples.csv -o classes.csv")
    assert pl.read_csv("classes.csv")["p_well"].to_numpy() == pytest.approx(1 / (1 + np.exp(-odds)))
