"""The questions and answers of `hdsolve ask`, at a terminal or through a pipe."""

import shutil
import sys
import textwrap

from hdsolve.api.ask import Walk
from hdsolve.formats.costs import query_columns
from hdsolve.model.errors import InputError
from hdsolve.model.exact import to_value
from hdsolve.model.names import some
from hdsolve.trees.named.typed import loose_match
from hdsolve.views.text.terminal import printable
from hdsolve.views.text.walk import describe_plan, fitting_lines, still_fit

_COMMANDS = (
    "Type an answer, or: skip (if you cannot answer), ask QUERY (one of your own), back (undo one), "
    "rows (list what still fits), help, quit."
)
_ANSWERS_SHOWN = 15
_QUERIES_SHOWN = 60


def introduction(walk: Walk) -> str:
    hint = walk._open_question().hint
    if hint and not walk._takes_any_number:
        return f"{_COMMANDS} To answer, {hint}."
    return _COMMANDS


def converse(walk: Walk) -> None:
    """Ask until the walk is done or the user quits."""
    while not walk.done:
        typed = _read(walk)
        if typed is None:
            raise InputError(
                f"the input ended before an answer to {walk.query!r}; {printable(still_fit(walk))}"
            )
        command, _, argument = _command(walk, typed).partition(" ")
        if command.casefold() in ("quit", "exit"):
            print(f"Stopped; {printable(still_fit(walk))}.")
            return
        steps = len(walk._steps)
        try:
            _obey(walk, typed, command.casefold(), argument.strip())
        except InputError as error:
            message = str(error)
            _say(f"{message[0].upper()}{message[1:]}.")
        if len(walk._steps) > steps:
            _tell_what_followed(walk, steps)
    print(walk)


def _read(walk: Walk) -> str | None:
    """One line, or None at the end of the input."""
    answers = walk.answers
    shown = some(answers, _ANSWERS_SHOWN)
    if walk._takes_any_number:
        shown = f"a number, about {' to '.join(dict.fromkeys((answers[0], answers[-1])))}"
    elif walk._open_question().threshold is not None:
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
    typed = typed.strip()
    if not sys.stdin.isatty():
        print(printable(typed))
    return typed


def _command(walk: Walk, typed: str) -> str:
    """The line as a command, or nothing if it is a response. A response wins unless ':' leads."""
    answers = {answer.casefold() for answer in walk.answers}
    if typed.casefold() in answers:
        return ""
    return typed.removeprefix(":") or "help"


def _obey(walk: Walk, typed: str, command: str, argument: str) -> None:
    if command in ("ask", "guess"):
        _choose(walk, argument, is_guess=command == "guess")
    elif argument:
        _answer_or_choose(walk, typed)
    elif command in ("back", "undo"):
        walk.back()
    elif command == "skip":
        walk.skip()
    elif command == "rows":
        for line in fitting_lines(walk):
            _say(line)
    elif command in ("help", "?"):
        _help(walk)
    else:
        _answer_or_choose(walk, typed)


def _choose(walk: Walk, name: str, is_guess: bool) -> None:
    if name:
        walk.choose(name, guess=is_guess)
    elif is_guess:
        _say(f"Name the row too, as in: guess {walk.names[0]}")
    else:
        _say(f"Name the query too, as in: ask {_subjects(walk)[0]}")
        _say(f"The queries: {some(_subjects(walk), _QUERIES_SHOWN)}")


def _answer_or_choose(walk: Walk, typed: str) -> None:
    """The bare name of a query asks it, as a player's own guess does, unless it may be a mistaken answer."""
    try:
        walk.answer(typed)
    except InputError:
        table = walk._table
        name = loose_match(typed, _subjects(walk))
        is_like_response = not isinstance(to_value(typed), str) or typed in table.values
        if name is None or (is_like_response and not table.legend):
            raise
        walk.choose(name)


def _subjects(walk: Walk) -> list[str]:
    """The queries, with each measured column once."""
    return list(dict.fromkeys(query_columns(walk._table)))


def _help(walk: Walk) -> None:
    guessing = " To name a row yourself, type guess and its name." if walk._problem.rules.has_guesses else ""
    _say(f"{_COMMANDS}{guessing} The possible answers: {', '.join(walk.answers)}")


def _tell_what_followed(walk: Walk, first_step: int) -> None:
    """After a line that made the step `first_step`: any new plan, and the answers that a measurement gave."""
    step = walk._steps[first_step]
    has_left = step.answer is None or step.answer.query != walk._steps[first_step - 1].query
    if has_left and step.query is not None:
        _say(describe_plan(step.route.plan))
    implied = len(walk._steps) - first_step - 1
    history = walk.history
    for number in range(len(history) - implied, len(history)):
        query, response = history[number]
        _say(f"{number + 1}. {query}? {response}, by the measurement")


def _say(text: str) -> None:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    print(textwrap.fill(printable(text), width, break_on_hyphens=False))
