"""Every value in the catalogue's index is what its certificate proves about its table."""

import re
from pathlib import Path

import pytest

import hdsolve

HOME = Path(__file__).parents[1] / "instances" / "catalogue"
LINK = re.compile(r"\[`?(.+?)`?\]\((.+)\)")
# What a column's claim must say, besides its value.
QUESTIONS = {
    "HD": {"kind": "hd", "fractional": False, "eps": "0"},
    "HD\\*": {"kind": "hd", "fractional": True, "eps": "0"},
    "HD⁻": {"kind": "hd", "side": "lower"},
    "HD⁺": {"kind": "hd", "side": "upper"},
    "Depth": {"kind": "depth", "first": None},
    "Average": {"kind": "average", "first": None, "max_depth": None, "prior": None},
    "Randomized": {"kind": "randomized", "first": None, "max_depth": None},
}


def index():
    """One mapping from column to cell for each class."""
    for block in re.findall(r"(?:^\|.*\n)+", (HOME / "README.md").read_text(encoding="utf-8"), re.MULTILINE):
        header, _, *lines = (line.strip("| ").split(" | ") for line in block.splitlines())
        yield from (dict(zip(header, line, strict=True)) for line in lines)


@pytest.mark.parametrize("line", list(index()), ids=lambda line: LINK.fullmatch(line["Class"])[1])
def test_the_certificates_prove_the_index(cli, line):
    links = {column: link.groups() for column, cell in line.items() if (link := LINK.fullmatch(cell))}
    family, table = links.pop("Class")
    rows, queries = hdsolve.family(family).shape
    assert links and line["Rows × queries"] == f"{rows} × {queries}"
    for column, (value, file) in links.items():
        assert cli("verify", HOME / file, "--table", family, "--workers", 1).code == 0
        (claim,) = cli("verify", HOME / file, "--table", HOME / table, "--json", "--workers", 1).json[
            "claims"
        ]
        if column == "K_ψ":
            assert (str(claim["k_psi"]), claim["psi"]) == (value, "paper")
        elif column == "c of each row":
            costs = [optimum["value"] for optimum in claim["optima"] if optimum["program"] == "gamma"]
            assert (", ".join(costs), len(costs), claim["sigma2"]) == (value, rows, "1")
        else:
            wanted = {**QUESTIONS[column], "goal": line.get("Goal", "max"), "lower": value, "upper": value}
            wanted |= {"eps": line["ε"]} if "ε" in line else {}
            assert {key: claim[key] for key in wanted} == wanted


def test_the_index_lists_every_file_and_the_catalogue_is_small():
    linked = {link[2] for line in index() for cell in line.values() if (link := LINK.fullmatch(cell))}
    files = [path for path in HOME.rglob("*") if path.is_file()]
    assert {path.relative_to(HOME).as_posix() for path in files} == {"README.md", *linked}
    assert sum(path.stat().st_size for path in files) < 2 * 10**6
