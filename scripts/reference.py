"""Write docs/reference from the commands' parsers, and from the source of the public names.

Neither argparse's formatter nor `inspect.signature` is used, as their text varies with Python and the terminal.
"""

import argparse
import ast
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import hdsolve
from hdsolve.cli.main import COMMANDS, build_parser

HOME = Path(__file__).parents[1] / "docs" / "reference"
NOTICE = "<!-- Made by scripts/reference. Change the code, and run that script again. -->"
SIGNATURE_WIDTH = 80
OPERATORS = ("__array__", "__getitem__", "__len__")

COMMANDS_INTRODUCTION = """\
# Commands

This page lists every command and option, as `hdsolve COMMAND --help` does. [Results and exit codes](../reference.md)
says what a command prints and how it ends. `hdsolve --version` prints the version."""

PYTHON_INTRODUCTION = """\
# Python functions and classes

This page lists every name that `import hdsolve` gives you. Anything else in the package is private.
[Python](../python.md) shows them at work. A keyword means what [the option](commands.md) of the same name does,
with `_` for `-`. `hdsolve.__version__` is the version."""


def escaped(text: str) -> str:
    """Prose as Markdown: code spans stay, and no other character has a meaning, as the star of HD* would."""
    parts = re.split(r"(`[^`]+`)", text)
    parts[::2] = [re.sub(r"[\\*<\[~$]|\b_|_\b", r"\\\g<0>", part) for part in parts[::2]]
    return "".join(parts)


def fenced(mark: str, text: str) -> str:
    return f"```{mark}\n{text}\n```"


def table(header: tuple[str, str], lines: list[tuple[str, str]]) -> str:
    """A table of two columns. Within a table, even the bar in a code span must be escaped."""
    rows = [f"| {left} | {right} |" for left, right in (header, ("---", "---"))]
    for line in lines:
        left, right = (cell.replace("|", r"\|") for cell in line)
        rows.append(f"| {left} | {right} |")
    return "\n".join(rows)


def page(paragraphs: Iterator[str]) -> str:
    return "\n\n".join([NOTICE, *paragraphs]) + "\n"


class Option(NamedTuple):
    """An option in Markdown, and the title under which a command's help lists it, if any."""

    title: str
    spelling: str
    meaning: str


def spelling(action: argparse.Action) -> str:
    value = action.metavar or "|".join(action.choices or [action.dest.upper()])
    if action.nargs in ("+", "*"):
        value = f"{value} …"
    if not action.option_strings:
        return f"`{value}`"
    suffix = "" if action.nargs == 0 else f" {value}"
    return ", ".join(f"`{flag}{suffix}`" for flag in action.option_strings)


def as_sentence(help_text: str) -> str:
    """A help text with a capital, unless it starts with a symbol or a name, and with its options as code."""
    text = re.sub(
        r"(`[^`]+`)|(?<!\S)(--[\w-]+(?:=\S+)?)", lambda found: found[1] or f"`{found[2]}`", help_text
    )
    if re.match(r"(a|[a-z]{2,}) ", text):
        text = text[0].upper() + text[1:]
    return escaped(text.replace("%%", "%"))


def options_of(parser: argparse.ArgumentParser) -> Iterator[Option]:
    for group in parser._action_groups:
        title = "" if group in (parser._positionals, parser._optionals) else as_sentence(str(group.title))
        for action in group._group_actions:
            if action.dest != "help" and action.help != argparse.SUPPRESS:
                yield Option(title[:1].upper() + title[1:], spelling(action), as_sentence(action.help or ""))


def by_title(options: Iterable[Option]) -> dict[str, list[Option]]:
    groups = defaultdict(list)
    for option in options:
        groups[option.title].append(option)
    return groups


def options_table(options: list[Option]) -> str:
    return table(("Option", "Meaning"), [(option.spelling, option.meaning) for option in options])


def shared_options(parsers: Iterable[argparse.ArgumentParser]) -> list[Option]:
    """The options under a title that several commands have, each in its most common wording."""
    counts = Counter(option for parser in parsers for option in options_of(parser) if option.title)
    commonest: dict[str, Option] = {}
    for option, count in counts.most_common():
        if count > 1:
            commonest.setdefault(option.spelling, option)
    return [option for option in counts if option in commonest.values()]


def mention(title: str, taken: list[Option], offered: list[Option]) -> str:
    """Which of the shared options under a title a command takes, said the shorter way."""
    lacking = [option for option in offered if option not in taken]
    if not lacking:
        which = "all"
    elif len(lacking) < len(taken) - 3:
        which = "all but " + ", ".join(option.spelling for option in lacking)
    else:
        which = ", ".join(option.spelling for option in taken)
    return f"- [{title}](#{title.lower().replace(' ', '-')}): {which}"


def describe_command(name: str, options: list[Option], shared: list[Option]) -> Iterator[str]:
    yield f"## `hdsolve {name}`"
    yield f"{as_sentence(COMMANDS[name])}. For example:"
    yield fenced("none", import_module(f"hdsolve.cli.{name}").EXAMPLE)
    for title, own in by_title(option for option in options if option not in shared).items():
        if title:
            yield f"**{title}**"
        yield options_table(own)
    if taken := by_title(option for option in options if option in shared):
        offered = by_title(shared)
        yield "It also takes these shared options:"
        yield "\n".join(mention(title, group, offered[title]) for title, group in taken.items())


def describe_commands() -> Iterator[str]:
    [commands] = [action for action in build_parser(list(COMMANDS))._actions if action.dest == "command"]
    parsers: Any = commands.choices
    shared = shared_options(parsers.values())
    groups = [group for parser in parsers.values() for group in parser._action_groups]
    remarks = {group.title.capitalize(): group.description for group in groups if group.description}
    yield COMMANDS_INTRODUCTION
    jobs = [(f"[`{name}`](#hdsolve-{name})", as_sentence(job)) for name, job in COMMANDS.items()]
    yield table(("Command", "Job"), jobs)
    for name, parser in parsers.items():
        yield from describe_command(name, list(options_of(parser)), shared)
    yield "## Shared options"
    for title, options in by_title(shared).items():
        yield f"### {title}"
        if title in remarks:
            yield escaped(remarks[title])
        yield options_table(options)


@cache
def definition(thing: Any) -> Any:
    """The syntax tree of a function or a class that stands at the top of its module."""
    module = ast.parse(Path(str(sys.modules[thing.__module__].__file__)).read_bytes())
    return [node for node in module.body if getattr(node, "name", None) == thing.__name__][-1]


def spelled_type(annotation: ast.expr) -> str:
    """An annotation, without the quotes of a forward reference."""
    if isinstance(annotation, ast.Constant) and isinstance(annotation.value, str):
        return annotation.value
    return ast.unparse(annotation)


def spelled_parameter(argument: ast.arg, default: ast.expr | None = None) -> str:
    text = f"{argument.arg}: {spelled_type(argument.annotation)}" if argument.annotation else argument.arg
    return text if default is None else f"{text} = {ast.unparse(default)}"


def parameters(function: ast.FunctionDef) -> Iterator[str]:
    arguments = function.args
    positional = arguments.posonlyargs + arguments.args
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    for argument, default in zip(positional, defaults, strict=True):
        if argument.arg not in ("self", "cls"):
            yield spelled_parameter(argument, default)
    if arguments.vararg:
        yield f"*{spelled_parameter(arguments.vararg)}"
    elif arguments.kwonlyargs:
        yield "*"
    yield from map(spelled_parameter, arguments.kwonlyargs, arguments.kw_defaults)
    if arguments.kwarg:
        yield f"**{spelled_parameter(arguments.kwarg)}"


def signature(name: str, function: ast.FunctionDef, *, wrap: bool = True) -> str:
    listed = list(parameters(function))
    result = (
        f" -> {spelled_type(function.returns)}" if function.returns and function.name != "__init__" else ""
    )
    line = f"{name}({', '.join(listed)}){result}"
    if len(line) <= SIGNATURE_WIDTH or not wrap:
        return line
    return "".join([f"{name}(\n", *(f"    {parameter},\n" for parameter in listed), f"){result}"])


def entries(body: str) -> Iterator[tuple[str, str]]:
    """The names in a section of a docstring, such as "Args:", with their meanings as Markdown."""
    for entry in re.split(r"\n {4}(?! )", body):
        names, _, meaning = " ".join(entry.split()).partition(": ")
        yield names, escaped(meaning)


def attribute_meanings(node: ast.ClassDef) -> dict[str, str]:
    section = (ast.get_docstring(node) or "").partition("Attributes:\n")[2].partition("\n\n")[0]
    return {name: meaning for names, meaning in entries(section) for name in names.split(", ")}


def prose(node: ast.FunctionDef | ast.ClassDef) -> Iterator[str]:
    """The paragraphs of a docstring. A section such as "Args:" becomes a list, and what is indented, a block."""
    for paragraph in filter(None, (ast.get_docstring(node) or "").split("\n\n")):
        heading, _, body = paragraph.partition("\n")
        if heading == "Attributes:":
            continue  # They are listed with their types.
        if re.fullmatch(r"[A-Z]\w+:", heading):
            yield "\n".join(f"- `{names}`: {meaning}" for names, meaning in entries(body))
        elif paragraph.startswith((" ", ">>>")):
            yield fenced("none", paragraph)
        else:
            yield escaped(" ".join(paragraph.split()))


def members(public: type) -> dict[str, ast.AnnAssign | ast.FunctionDef]:
    """The fields and methods of a class by name, with those that it has from the package's other classes."""
    found: dict[str, ast.AnnAssign | ast.FunctionDef] = {}
    for owner in reversed(public.__mro__):
        if owner.__module__.startswith("hdsolve."):
            for node in definition(owner).body:
                if isinstance(node, ast.AnnAssign):
                    found[ast.unparse(node.target)] = node
                elif isinstance(node, ast.FunctionDef):
                    found[node.name] = node
    return found


def is_method(node: ast.AnnAssign | ast.FunctionDef) -> bool:
    if isinstance(node, ast.AnnAssign):
        return False
    return not any(ast.unparse(decorator).endswith("property") for decorator in node.decorator_list)


def describe_member(name: str, node: ast.AnnAssign | ast.FunctionDef, stated: str) -> str:
    """`stated` is what the class's docstring says of the member. The member's own docstring wins."""
    if isinstance(node, ast.AnnAssign):
        head = f"{name}: {spelled_type(node.annotation)}"
    elif node.returns and not is_method(node):
        head = f"{name}: {spelled_type(node.returns)}"
    else:
        head = signature(name, node, wrap=False)
    own = "\n\n".join(prose(node)) if isinstance(node, ast.FunctionDef) else ""
    meaning = own or stated[:1].upper() + stated[1:]
    item = f"- `{head}`. {meaning}" if meaning else f"- `{head}`"
    return re.sub(r"\n(?=.)", "\n  ", item)


def describe_class(name: str, public: type) -> Iterator[str]:
    found = members(public)
    constructor = found.get("__init__")
    # Users make tables themselves. The other classes come from functions, and their constructors are private.
    if public is hdsolve.Table and isinstance(constructor, ast.FunctionDef):
        yield fenced("pyi", signature(f"hdsolve.{name}", constructor))
    yield from prose(definition(public))
    meanings = attribute_meanings(definition(public))
    kinds: dict[str, list[str]] = {"Attributes": [], "Methods": []}
    for member, node in found.items():
        if not member.startswith("_") or member in OPERATORS:
            item = describe_member(member, node, meanings.get(member, ""))
            kinds["Methods" if is_method(node) else "Attributes"].append(item)
    for kind, items in kinds.items():
        if items:
            yield f"**{kind}**"
            yield "\n".join(items)


def describe_python() -> Iterator[str]:
    public = {name: getattr(hdsolve, name) for name in sorted(hdsolve.__all__)}
    yield PYTHON_INTRODUCTION
    yield "## Functions"
    for name, thing in public.items():
        if not isinstance(thing, type):
            yield f"### `hdsolve.{name}()`"
            yield fenced("pyi", signature(f"hdsolve.{name}", definition(thing)))
            yield from prose(definition(thing))
    yield "## Classes"
    for name, thing in public.items():
        if isinstance(thing, type):
            yield f"### class `{name}`"
            yield from describe_class(name, thing)


def pages() -> dict[str, str]:
    return {"commands.md": page(describe_commands()), "python.md": page(describe_python())}


if __name__ == "__main__":
    for file, text in pages().items():
        (HOME / file).write_text(text, encoding="utf-8", newline="\n")
        print(f"Wrote docs/reference/{file}")
