"""hdsolve ask"""

import argparse
import shutil
import sys
import textwrap
from contextlib import suppress
from typing import TYPE_CHECKING

from hdsolve.cli import console, options, tree_options
from hdsolve.cli.run_options import add_run_options
from hdsolve.cli.setting_options import setting_keywords
from hdsolve.cli.streams import writing_output
from hdsolve.cli.table_options import add_table, load_table
from hdsolve.model.errors import InputError
from hdsolve.views.text.terminal import printable

if TYPE_CHECKING:
    from hdsolve.api.ask import Walk

EXAMPLE = "hdsolve ask instances/faults.csv --goal guess"

_SEARCH_OPTIONS = ("objective", "prior", "prior_column", "max_depth", "seed")
_HELP = "Type an answer, or: back (undo one), rows (list what still fits), quit."
_ANSWERS_SHOWN = 15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table(parser, label=True)
    options.add_goal(parser)
    parser.set_defaults(goal=None)
    text = "follow a tree saved by `hdsolve tree -o FILE.json`; it brings its own goal"
    parser.add_argument("--tree", type=options.InputPath, metavar="FILE", help=text)
    tree_options.add_strategy(parser, "greedy, unless an objective, a prior or a depth cap is given")
    add_run_options(parser, "time_limit", "workers")
    options.add_output(parser, json=False)


def run(args: argparse.Namespace) -> int:
    if "-" in (args.table, args.prior, args.costs):
        raise InputError(
            "ask reads its answers from standard input, so give the table, the prior and the costs as files"
        )
    if sys.stdin is None:
        raise InputError("standard input is closed, and ask reads its answers from it")
    walk = _start(args)
    if sys.stdin.isatty() and sys.stdout.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  Importing it gives input() line editing.
    if not args.quiet and not walk.done:
        print(_introduction(walk), file=sys.stderr)
    with writing_output():
        _converse(walk)
    return console.ANSWERED


def _introduction(walk: "Walk") -> str:
    hint = walk._hint()
    if hint and not walk._takes_any_number:
        return f"{_HELP} To answer, {hint}."
    return _HELP


def _converse(walk: "Walk") -> None:
    """Ask until the walk is done or the user quits."""
    while not walk.done:
        typed = _read(walk)
        if typed is None:
            raise InputError(f"the input ended before an answer to {walk.query!r}; {_still_fit(walk)}")
        asked = len(walk.history)
        if not _obey(walk, typed):
            print(f"Stopped; {_still_fit(walk)}.")
            return
        for number, (query, response) in enumerate(walk.history[asked + 1 :], asked + 2):
            _say(f"{number}. {query}? {response}, by the measurement")
    print(walk)


def _start(args: argparse.Namespace) -> "Walk":
    from hdsolve.api.ask import ask
    from hdsolve.api.querytree import load_tree
    from hdsolve.model.goal_checks import table_warnings
    from hdsolve.model.warnings import warn

    keywords = {"first": args.first, "eps": args.eps, "rule": args.rule, **setting_keywords(args)}
    if args.tree is not None:
        tree_options.refuse(args, "--tree", "method", *_SEARCH_OPTIONS)
        tree = load_tree(args.tree)
        args.goal = args.goal or tree.goal
        table = load_table(args)
        walk = ask(table, tree, goal=args.goal, **keywords)
        for warning in tree.warnings:
            if warning not in table_warnings(table, args.goal):
                warn(f"When the tree was made: {warning}")
        return walk
    args.goal = args.goal or "max"
    searching = any(getattr(args, option) is not None for option in _SEARCH_OPTIONS)
    is_greedy = args.method == "greedy" or (args.method is None and not searching)
    rule_takes_prior = args.rule is not None and args.prior is not None
    if is_greedy and not rule_takes_prior:
        tree_options.refuse(args, "greedy", *_SEARCH_OPTIONS)
        return ask(load_table(args), goal=args.goal, **keywords)
    table = load_table(args)
    with console.progress_line(args) as progress:
        result = tree_options.solve(args, table, progress)
    if result.interrupted:
        raise KeyboardInterrupt
    if not args.quiet:
        print(printable(": ".join(result.summary()[0])), file=sys.stderr)
    return ask(table, result)


def _read(walk: "Walk") -> str | None:
    """One line, or None at the end of the input."""
    from hdsolve.model.names import some

    answers = walk.answers
    shown = some(answers, _ANSWERS_SHOWN)
    if walk._takes_any_number:
        shown = f"a number, about {' to '.join(dict.fromkeys((answers[0], answers[-1])))}"
    elif walk._threshold is not None:
        shown += ", or the measurement"
    try:
        typed = input(f"{len(walk.history) + 1}. {walk} [{printable(shown)}] ")
    except EOFError:
        print()
        return None
    except KeyboardInterrupt:
        print()
        raise
    except UnicodeDecodeError as error:
        raise InputError(
            f"the answer is not {error.encoding} text; save the answers in that encoding"
        ) from error
    if not sys.stdin.isatty():
        print(printable(typed))
    return typed.strip()


def _obey(walk: "Walk", typed: str) -> bool:
    """Take a line as an answer or a command; return whether to go on. A response wins unless ':' leads."""
    answers = {answer.casefold() for answer in walk.answers}
    command = "" if typed.casefold() in answers else typed.casefold().removeprefix(":")
    try:
        if command in ("back", "undo"):
            walk.back()
        elif command == "rows":
            _say(", ".join(walk.names))
        elif command in ("help", "?") or (not typed and "" not in answers):
            _say(f"{_HELP} The possible answers: {', '.join(walk.answers)}")
        elif command not in ("quit", "exit"):
            walk.answer(typed)
    except InputError as error:
        message = str(error)
        _say(f"{message[0].upper()}{message[1:]}.")
    return command not in ("quit", "exit")


def _say(text: str) -> None:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    print(textwrap.fill(printable(text), width, break_on_hyphens=False))


def _still_fit(walk: "Walk") -> str:
    from hdsolve.model.names import some

    return printable(f"the rows that still fit: {some(walk.names)}")
