"""Read a page of the manual, and run its examples. docs/development/manual.md states the convention."""

import io
import re
import shlex
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

RUNNABLE = ("sh", "python")
UNCHECKED = ("none", "json", "lean", "latex", "pyi", "toml")
PROGRAMS = {name: name for name in ("cat", "echo", "grep", "head", "printf", "tail")} | {
    "python": sys.executable
}
# These install, build or test the project itself.
NOT_RUN = re.compile(r"pip install |scripts/(?!hdsolve )")


class PageError(AssertionError):
    """A page breaks the convention, or shows what the product does not do."""


class Block(NamedTuple):
    line: int
    section: int
    info: str
    text: str


class Printed(NamedTuple):
    out: str
    err: str


def parse(text):
    return MarkdownIt().enable("table").parse(text)


def blocks(text):
    section = 0
    for token in parse(text):
        if token.type == "heading_open":
            section += 1
        if token.type in ("fence", "code_block"):
            yield Block(token.map[0] + 1, section, token.info.strip(), token.content)


def is_shown_by(real, shown):
    """Is `shown` the text `real`, with … for one or more lines, or for a part of one line?"""
    pattern = ""
    for line in shown.rstrip().splitlines():
        if line.strip() == "…":
            pattern += r"(?:.*\n)+?"
        else:
            pattern += ".+".join(re.escape(part) for part in line.rstrip().split("…")) + r"\n"
    lines = "".join(line.rstrip() + "\n" for line in real.rstrip().splitlines())
    return re.fullmatch(pattern, lines) is not None


def compare(real, shown):
    if not shown.replace("…", "").strip():
        raise PageError("the block shows nothing")
    if not is_shown_by(real, shown):
        raise PageError(f"the page shows\n{shown}\nbut the real text is\n{real}")


def pipeline(command):
    """The words of each stage of a command."""
    stages = [[]]
    for word in shlex.split(command, comments=True):
        if word == "|":
            stages.append([])
        else:
            stages[-1].append(word)
    return [words for words in stages if words]


class Reader:
    """Does what a page says, from top to bottom, in the current folder."""

    def __init__(self, cli, capsys):
        self.cli = cli
        self.capsys = capsys
        self.names = {"__name__": "example"}
        self.printed = None
        self.section = 0

    def read(self, text):
        """The faults of the page, each with its line."""
        faults = []
        for block in blocks(text):
            try:
                self.follow(block)
            except PageError as error:
                faults.append(f"line {block.line}: {error}")
        return faults

    def follow(self, block):
        if block.section != self.section:
            self.section = block.section
            self.printed = None
        if named := re.fullmatch(r"\w+ (file|save)=(\S+)", block.info):
            self.use_file(named[1], Path(named[2]), block.text)
        elif block.info in RUNNABLE:
            self.printed = None
            self.printed = self.run_shell(block.text) if block.info == "sh" else self.run_python(block.text)
        elif block.info in ("text", "text stderr"):
            if self.printed is None:
                raise PageError("no block above it in its section ran; mark it `none` if it is no output")
            compare(self.printed.out if block.info == "text" else self.printed.err, block.text)
        elif block.info not in UNCHECKED:
            raise PageError(f"a block may not be marked {block.info!r}; see docs/development/manual.md")

    def use_file(self, use, path, text):
        if use == "save":
            path.write_text(text, encoding="utf-8")
        elif path.is_file():
            compare(path.read_text(encoding="utf-8"), text)
        else:
            raise PageError(f"there is no file {path}")

    def run_python(self, text):
        exec(text, self.names)
        return Printed(*self.capsys.readouterr())

    def run_shell(self, text):
        """What the commands print together, or None if one of them is not run."""
        commands = text.replace("\\\n", " ").splitlines()
        printed = [self.run_command(command) for command in commands if not NOT_RUN.match(command)]
        if len(printed) < len(commands):
            return None
        return Printed("".join(each.out for each in printed), "".join(each.err for each in printed))

    def run_command(self, command):
        stated = re.search(r"# exits with (\d+)$", command)
        code, piped, notes = 0, "", ""
        for words in pipeline(command):
            if code:
                raise PageError(f"a stage of `{command}` exits with {code}\n{notes}")
            code, piped, err = self.run_program(words, piped)
            notes += err
        if code != (int(stated[1]) if stated else 0):
            raise PageError(f"`{command}` exits with {code}\n{notes}")
        return Printed(piped, notes)

    def run_program(self, words, piped):
        program, *arguments = words
        if program in ("hdsolve", "scripts/hdsolve"):
            with patch("sys.stdin", io.TextIOWrapper(io.BytesIO(piped.encode()), encoding="utf-8")):
                return self.cli(*arguments)
        if program not in PROGRAMS:
            raise PageError(f"the tests cannot run {program!r}; mark the block `none`")
        done = subprocess.run(
            [PROGRAMS[program], *arguments], input=piped, capture_output=True, encoding="utf-8", check=False
        )
        return done.returncode, done.stdout, done.stderr


def anchors(text):
    """The anchors of a page's headings, as GitHub and the site make them."""
    found = set()
    tokens = parse(text)
    for opening, heading in pairwise(tokens):
        if opening.type != "heading_open":
            continue
        title = "".join(part.content for part in heading.children if part.type in ("text", "code_inline"))
        slug = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
        anchor, repeats = slug, 0
        while anchor in found:
            repeats += 1
            anchor = f"{slug}-{repeats}"
        found.add(anchor)
    return found


def broken_links(page):
    """The page's links and pictures that name no file of the project, or no heading in it."""
    parts = [part for token in parse(page.read_text(encoding="utf-8")) for part in token.children or ()]
    broken = []
    for link in filter(None, (part.attrs.get("href") or part.attrs.get("src") for part in parts)):
        address = urlsplit(link)
        if address.scheme:
            continue
        target = page.parent / unquote(address.path) if address.path else page
        anchor = unquote(address.fragment)
        if not target.exists() or (anchor and anchor not in anchors(target.read_text(encoding="utf-8"))):
            broken.append(unquote(link))
    return broken
