"""The generated reference is current, is complete, and shows the code's text as it is written."""

import re

import pytest
from markdown_it import MarkdownIt

import hdsolve
from hdsolve.cli.main import COMMANDS
from scripts.reference import HOME, escaped, pages


def section(file, heading):
    text = (HOME / file).read_text(encoding="utf-8")
    return re.split(r"\n#+ ", text.split(f"# {heading}\n")[1])[0]


@pytest.mark.parametrize("columns", ["40", "200"])
def test_the_reference_is_current(columns, monkeypatch):
    monkeypatch.setenv("COLUMNS", columns)
    stale = [file for file, text in pages().items() if (HOME / file).read_text(encoding="utf-8") != text]
    assert stale == [], "the reference is stale; run scripts/reference"


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_lists_the_options_of_its_usage_and_no_others(command, cli):
    own, _, mentions = section("commands.md", f"`hdsolve {command}`").partition("these shared options:")
    listed = first_flags(own)
    for title, which in re.findall(r"- \[(.+?)\]\(.+?\): (.+)", mentions):
        named = set(re.findall(r"`(-[\w-]+)", which))
        listed |= first_flags(section("commands.md", title)) - named if which.startswith("all") else named
    usage = cli(command, "--help").out.split("\n\n")[0].replace("--header | --no-header", "--header")
    assert listed == set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", usage)) - {"-h"}


def first_flags(text):
    return set(re.findall(r"^\| `(-[\w-]+)", text, re.M))


@pytest.mark.parametrize("name", [name for name in hdsolve.__all__ if name[0].isupper()])
def test_a_class_lists_all_its_public_members(name):
    owners = [owner for owner in getattr(hdsolve, name).__mro__ if owner.__module__.startswith("hdsolve.")]
    public = {member for owner in owners for member in vars(owner) if not member.startswith("_")}
    assert public <= set(re.findall(r"^- `(\w+)", section("python.md", f"class `{name}`"), re.M))


def test_mathematics_is_not_read_as_markup():
    rendered = MarkdownIt().renderInline(escaped("HD* and T*, _x_, K_ψ, <svg>, [a](b), `a*b*c`"))
    assert rendered == "HD* and T*, _x_, K_ψ, &lt;svg&gt;, [a](b), <code>a*b*c</code>"
