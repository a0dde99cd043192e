import numpy as np
import pytest

from starsieve import Recipe, Table, train
from starsieve.report.tree import MOST_NODES, shown_tree
from starsieve.tables import write_table

RANDOM = np.random.default_rng(0)


def labelled(X, y, **more):
    names = ["noise", "size", "colour"][: X.shape[1]]
    return Table(X, names, [str(row) for row in range(len(y))], np.asarray(y, str), **more)


def nodes(node):
    return [node, *(below for _, child in node["branches"] for below in nodes(child))]


@pytest.mark.parametrize("classifier", ["cart", "c45"])
def test_a_tree_behind_a_selector_names_its_own_columns_and_levels(
    classifier, tmp_path, cli, browse
):
    colour = np.arange(60) % 2
    X = np.column_stack([RANDOM.random((60, 2)), colour])
    table = labelled(X, np.array(["a", "b"])[colour], nominal={2: ["red", "<i>blue"]})
    write_table(table, tmp_path / "table.arff")
    recipe = ["--classifier", classifier, "--select", "infogain", "--keep", "2", "--folds", "2"]
    cli("evaluate", tmp_path / "table.arff", *recipe, "--report", tmp_path / "page.html")
    seen = browse(tmp_path / "page.html", 'return all(".tree li li").map((li) => li.innerText)')
    lines = sorted(line.split() for line in seen["result"])
    assert lines == [["colour", "=", "<i>blue", "b", "30"], ["colour", "=", "red", "a", "30"]]


def test_a_large_tree_is_cut_to_its_largest_nodes():
    X = RANDOM.random((6000, 2))
    stripes = (np.floor(np.sqrt(X) * 18).sum(axis=1) % 3).astype(int)
    model = train(labelled(X, stripes), recipe=Recipe(classifier="cart"))
    assert model.predictor.n_nodes > MOST_NODES
    shown = nodes(shown_tree(model))
    assert MOST_NODES - 2 <= len(shown) <= MOST_NODES
    assert sum(sum(node["counts"]) for node in shown if not node["branches"]) == 6000
    assert any(node["pruned"] for node in shown)


def test_other_classifiers_have_no_tree():
    table = labelled(RANDOM.random((20, 2)), np.arange(20) % 2)
    assert shown_tree(train(table, recipe=Recipe(classifier="bayes"))) is None
