"""The commands and the code of each page run, in order, and the pages' links lead somewhere."""

import io
import re
import shlex
import shutil
from pathlib import Path

import pytest

from hdsolve.cli.main import COMMANDS, build_parser

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_examples_run(page, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "instances", tmp_path / "instances")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for language, text in blocks(page):
        if language == "python":
            exec(text, names)
        for line in text.replace("\\\n", " ").splitlines() if language == "sh" else ():
            if re.match(r"(scripts/)?hdsolve ", line):
                monkeypatch.setattr("sys.stdin", io.StringIO())
                run = cli(*shlex.split(line, comments=True)[1:])
                assert run.code == 0, f"{line}\n{run.err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_shows_todays_output(cli):
    out = cli("hd", ROOT / "instances" / "faults.csv", "--goal", "guess").out
    assert out in (ROOT / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_has_an_example_that_parses(command, cli):
    example = shlex.split(cli(command, "--help").out.split("example:")[1].strip().splitlines()[0])
    assert build_parser([command]).parse_args(example[1:]).command == command
