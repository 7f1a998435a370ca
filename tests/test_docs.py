"""The manual's examples run and print what the pages show, and its links lead somewhere."""

import re
import shlex
import shutil

import pytest

from hdsolve.cli.main import COMMANDS, build_parser
from tests.support.folders import INSTANCES, ROOT
from tests.support.manual import Reader, broken_links, is_shown_by

CHECKER = "hdsolve/certificates/checker.py"
PICTURE = "docs/images/faults-tree.svg"
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md"))]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@pytest.fixture
def reader(cli, capsys, tmp_path, monkeypatch):
    """A reader in a new folder that holds the samples and the lone checker, as the root of a clone does."""
    shutil.copytree(INSTANCES, tmp_path / "instances")
    (tmp_path / CHECKER).parent.mkdir(parents=True)
    shutil.copy(ROOT / CHECKER, tmp_path / CHECKER)
    monkeypatch.chdir(tmp_path)
    return Reader(cli, capsys)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_examples_print_what_the_page_shows(page, reader):
    faults = reader.read(page.read_text(encoding="utf-8"))
    if faults:
        pytest.fail("\n\n".join(f"{name_of(page)}, {fault}" for fault in faults), pytrace=False)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    assert broken_links(page) == []


def test_the_readme_shows_todays_picture(reader, tmp_path):
    reader.read(README.read_text(encoding="utf-8"))
    is_current = (tmp_path / "faults.svg").read_bytes() == (ROOT / PICTURE).read_bytes()
    assert is_current, f"the picture is stale; run the README's command with -o {PICTURE}"
    assert f"]({PICTURE})" in README.read_text(encoding="utf-8")


def test_the_readme_shows_a_corner_of_the_sample():
    first_table = re.search(r"(^\|.*\n)+", README.read_text(encoding="utf-8"), re.M)[0]
    header, _, *rows = (line.strip("| ").replace(" | ", ",") for line in first_table.splitlines())
    shown = "\n".join([header, rows[0], *(f"…\n{row}" for row in rows[1:]), "…"])
    assert is_shown_by((INSTANCES / "faults.csv").read_text(encoding="utf-8"), shown)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_has_an_example_that_parses(command, cli):
    example = shlex.split(cli(command, "--help").out.split("example:")[1].strip().splitlines()[0])
    assert build_parser([command]).parse_args(example[1:]).command == command


def fenced(info, text):
    return f"```{info}\n{text}\n```\n\n"


@pytest.mark.parametrize(
    ("shown", "matches"),
    [
        ("one\ntwo in 0.3 s\nthree", True),
        ("one\n…", True),
        ("…\nthree", True),
        ("one\ntwo in … s\nthree", True),
        ("one\ntwo in 0.3 s", False),
        ("two in 0.3 s\nthree", False),
        ("one\ntwo in 0.4 s\nthree", False),
        ("one\ntwo in 0.3 s\nthree\n…", False),
        ("one…three", False),
        ("…\nthree\n…\none", False),
        ("o.e\n…", False),
    ],
)
def test_only_an_ellipsis_leaves_something_out(shown, matches):
    assert is_shown_by("one\ntwo in 0.3 s  \nthree\n", shown) == matches


@pytest.mark.parametrize(
    ("page", "fault"),
    [
        (fenced("python", "print(2)") + "Prose.\n\n" + fenced("text", "3"), "but the real text is"),
        (fenced("sh", "echo 2") + fenced("text stderr", "2"), "but the real text is"),
        (fenced("sh", "echo 2") + fenced("text", "…"), "shows nothing"),
        (fenced("sh", "echo 2") + "# Next\n\n" + fenced("text", "2"), "no block above it"),
        (fenced("sh", "echo 2\nscripts/test") + fenced("text", "2"), "no block above it"),
        (fenced("", "2"), "may not be marked"),
        ("    indented\n", "may not be marked"),
        (fenced("sh", "hdsolve hd missing.csv"), "exits with 2"),
        (fenced("sh", "hdsolve hd missing.csv | head"), "exits with 2"),
        (fenced("sh", "echo 2  # exits with 1"), "exits with 0"),
        (fenced("sh", "hdsolv hd needles:3"), "cannot run"),
        (fenced("csv file=missing.csv", "a,b"), "there is no file"),
        (fenced("csv file=instances/faults.csv", "a,b\n…"), "but the real text is"),
    ],
)
def test_a_wrong_page_is_caught(page, fault, reader):
    [found] = reader.read(page)
    assert fault in found


def test_a_page_can_save_a_file_and_answer_questions(reader):
    page = (
        fenced("csv save=pets.csv", "pet,barks\ncat,no\ndog,yes")
        + fenced("sh", r"printf 'yes\n' | hdsolve ask pets.csv --goal identify | tail -n 1")
        + fenced("text", "…dog…")
    )
    assert reader.read(page) == []


def test_a_broken_link_or_anchor_is_caught(tmp_path):
    (tmp_path / "other.md").write_text("# The `ask` of θ, again\n\n## Twice\n\n## Twice\n", encoding="utf-8")
    links = ["other.md#the-ask-of-θ-again", "other.md#twice-1", "#top", "other.md#top", "#twice", "lost.md"]
    page = tmp_path / "page.md"
    page.write_text("# Top\n\n" + " ".join(f"[a]({link})" for link in links), encoding="utf-8")
    assert broken_links(page) == links[3:]
