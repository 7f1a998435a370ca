"""A tree in TikZ, as pdfLaTeX sets it."""

import re
import subprocess
from itertools import combinations

import pytest
from pypdf import PdfReader

import hdsolve
from hdsolve.views.exports.tex_text import settable, tex_text
from tests.support.keys import HOSTILE, LONG, named_after
from tests.support.programs import find_program
from tests.support.samples import read_sample

PAPER = r"""\documentclass[12pt]{article}
\usepackage{tikz}
%s
\newcommand\corner[2]{\pgfpointanchor{#1}{#2}\pgfgetlastxy\x\y\typeout{corner #1 \x\space\y}}
\tikzset{every picture/.append style={execute at end picture={
  \foreach \name in {%s} {\corner{\name}{south west}\corner{\name}{north east}}}}}
\begin{document}
Before.
\begin{figure}\centering\input{tree}\caption{First}\end{figure}
\begin{figure}\centering\input{tree}\caption{Second}\end{figure}
After.
\end{document}
"""


def compiled(path):
    """The log, and the text of each page."""
    command = [
        find_program("pdflatex"),
        "-interaction=nonstopmode",
        "-halt-on-error",
        "-no-shell-escape",
        path.name,
    ]
    run = subprocess.run(
        command, cwd=path.parent, capture_output=True, text=True, errors="replace", check=False
    )
    assert run.returncode == 0, run.stdout[-2000:]
    log = path.with_suffix(".log").read_text(errors="replace")
    assert "Missing character" not in log
    assert "Overfull" not in log
    return log, [page.extract_text() for page in PdfReader(path.with_suffix(".pdf")).pages]


@pytest.mark.thorough
def test_hostile_names_compile_alone_and_stay_text(tmp_path, caplog):
    every_character = "".join(chr(code) for code in range(33, 0x2300) if settable(chr(code)) == chr(code))
    tree = hdsolve.greedy_tree(named_after([*HOSTILE, every_character]), goal="identify").tree
    tree.save(tmp_path / "tree.tex")
    assert (tmp_path / "tree.tex").read_bytes().isascii()
    assert "pdfLaTeX cannot set 中, 文" in caplog.text
    _, (text,) = compiled(tmp_path / "tree.tex")
    squeezed = "".join(text.split())
    for shown in ("</script>", "\\input{x}50%#1", "$$y$$", "&amp;", "≤ε", "[U+4E2D]", "javascript:alert(1)"):
        assert shown in squeezed


@pytest.mark.thorough
@pytest.mark.parametrize("font", ["", r"\renewcommand\familydefault{\ttdefault}"])
def test_in_a_paper_nothing_overlaps_or_runs_off_the_line(font, tmp_path):
    cells = [[LONG[row % 3], LONG[row // 3], row % 2] for row in range(9)]
    table = hdsolve.Table(cells, rows=["i" * 20, "W" * 20, *LONG, *"abcd"], queries=LONG)
    hdsolve.greedy_tree(table, goal="guess", costs=[1, 2, 3], guess_cost=9, output=tmp_path / "tree.tex")
    names = re.findall(r"\\node\[\w+\] \((\w+)\)", (tmp_path / "tree.tex").read_text())
    (tmp_path / "paper.tex").write_text(PAPER % (font, ",".join(names)))
    log, pages = compiled(tmp_path / "paper.tex")
    assert all(word in "".join(pages) for word in ("Before", "First", "Second", "After"))
    boxes = {}
    for name, x, y in re.findall(r"^corner (\w+) (\S+)pt (\S+)pt", log, re.M):
        boxes.setdefault(name, []).extend([float(x), float(y)])
    assert len(boxes) == len(names) > 20
    for one, other in combinations(boxes.values(), 2):
        assert one[2] <= other[0] or other[2] <= one[0] or one[3] <= other[1] or other[3] <= one[1]


def test_unfold_folds_the_picture(tmp_path):
    tree = hdsolve.greedy_tree(read_sample("faults"), goal="identify").tree
    counts = []
    for unfold in (None, 1):
        tree.save(tmp_path / "tree.tex", unfold)
        text = (tmp_path / "tree.tex").read_text()
        counts.append([text.count(rf"\node[{style}]") for style in ("query", "leaf", "folded")])
    assert counts == [[9, 10, 0], [1, 0, 2]]


def test_characters_become_commands_or_codes():
    assert tex_text("≤ ε é e\u0301 í 中") == r"$\leq$ $\varepsilon$ {\'{e}} {\'{e}} {\'{\i}} {[}U+4E2D{]}"


@pytest.mark.thorough
def test_a_picture_past_the_limit_fails_alone(cli, tmp_path):
    (tmp_path / "wide.csv").write_text("row,code\n" + "".join(f"r{n},{n}\n" for n in range(500)))
    run = cli(
        "tree", tmp_path / "wide.csv", "--goal", "identify", "--method", "greedy", "-o", tmp_path / "tree.tex"
    )
    assert run.code != 0
    assert "greedy is optimal" in run.out
    assert "past LaTeX's limit of 1,000 a side; show fewer levels with --unfold" in run.err
    assert not (tmp_path / "tree.tex").exists()
