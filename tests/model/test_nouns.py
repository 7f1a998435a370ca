"""A table's own words reach its trees, and last through saving."""

import pandas as pd
import pytest

import hdsolve
from hdsolve.model.nouns import Nouns
from tests.support.folders import INSTANCES


@pytest.mark.parametrize(
    ("title", "one", "many"),
    [
        ("cause", "cause", "causes"),
        ("Patient_Type", "patient type", "patient types"),
        ("Fault name", "fault", "faults"),
        ("variety", "variety", "varieties"),
        ("diagnosis", "diagnosis", "diagnoses"),
        ("virus", "virus", "viruses"),
        ("species", "species", "species"),
        *[(title, "row", "rows") for title in (None, "", "f", "ID", "name", "@1", "causes", "<b>x</b>")],
    ],
)
def test_a_title_is_used_only_if_it_is_a_plain_noun(title, one, many):
    assert Nouns(title).counted(1) == f"1 {one}"
    assert Nouns(title).counted(2) == f"2 {many}"


def test_a_leaf_names_the_label_also_after_saving(tmp_path):
    path = INSTANCES / "plants.csv"
    tree = hdsolve.greedy_tree(hdsolve.read_table(path, label="edible"), goal="identify").tree
    assert "→ edible: yes (amberleaf, fenbramble)" in str(tree)
    tree.save(tmp_path / "tree.json")
    assert str(hdsolve.load_tree(tmp_path / "tree.json")) == str(tree)
    frame = pd.read_csv(path, index_col=0)
    assert str(hdsolve.greedy_tree(frame, goal="identify", label="edible").tree) == str(tree)


def test_the_corner_of_a_transposed_file_does_not_name_its_rows():
    assert hdsolve.read_table(INSTANCES / "faults.csv")._nouns.row == "cause"
    assert hdsolve.read_table(INSTANCES / "faults.csv", transpose=True)._nouns.row == "row"
