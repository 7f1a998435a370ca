"""What a key says before its first step."""

from typing import NamedTuple

from hdsolve.model.exact import spell
from hdsolve.model.names import counted
from hdsolve.model.rules import rules_of
from hdsolve.model.thresholds import ABOVE
from hdsolve.trees.named.result import QueryTreeData
from hdsolve.views.games import meaning_of_codes
from hdsolve.views.html.wording import ReaderWords

DIRECTIONS = "Start at step 1. Answer its question, and follow the line that has your answer."


class KeyPreface(NamedTuple):
    """`notes` are what the reader must know to follow the key, and `verdict` says how good it is, if that is known."""

    title: str
    notes: list[str]
    warnings: tuple[str, ...]
    verdict: str | None
    is_game: bool


def key_preface(tree: QueryTreeData) -> KeyPreface:
    game_codes = _game_codes(tree)
    notes = [
        game_codes,
        _given_note(tree),
        _maximum_note(tree, game_codes is not None),
        _costs_note(tree),
        _guess_note(tree),
    ]
    return KeyPreface(
        title=_title(tree, game_codes is not None),
        notes=[note for note in notes if note is not None],
        warnings=tree.warnings,
        verdict=tree._verdict,
        is_game=game_codes is not None,
    )


def _title(tree: QueryTreeData, is_game: bool) -> str:
    nouns = tree._nouns
    # The root counts merged rows once, and only ε-greedy's leaves name no rows.
    count = len({name for node in tree.nodes for name in node.names}) or tree.nodes[0].rows
    if is_game:
        return f"Key to a game of {counted(count, 'secret')}"
    if rules_of(tree.goal).maxima_finish:
        return f"Key to a maximum, for {nouns.counted(count)}"
    if nouns.label_title:
        return f"Key to “{nouns.label_title}”, for {nouns.counted(count)}"
    return f"Key to {nouns.counted(count)}"


def _game_codes(tree: QueryTreeData) -> str | None:
    """How to read the responses, if the table is known to be a game's."""
    if tree._problem is None or not tree._problem.rules.exact_answers:
        return None
    return meaning_of_codes(tree._problem.whole_table)


def _costs_note(tree: QueryTreeData) -> str | None:
    words = ReaderWords.of_tree(tree)
    if words.cost_title is None:
        return None
    return f"Costs are in {words.unit(2)}."


def _given_note(tree: QueryTreeData) -> str | None:
    """A measurement answers every threshold of its column, of which only the tightest two say anything."""
    if not tree.given:
        return None
    thresholds = {} if tree._problem is None else tree._problem.whole_table._thresholds
    answers = [(query, response) for query, response in tree.given if query not in thresholds]
    tightest: dict[tuple[str, str], str] = {}
    measured = [(query, response) for query, response in tree.given if query in thresholds]
    for query, response in sorted(measured, key=lambda answer: thresholds[answer[0]].value):
        side = (thresholds[query].column, response)
        if side not in tightest or response == ABOVE:
            tightest[side] = query
    answers += [(query, response) for (_, response), query in tightest.items()]
    listed = "; ".join(f"{query}: {response}" for query, response in answers)
    return f"The key holds only after these answers: {listed}."


def _maximum_note(tree: QueryTreeData, is_game: bool) -> str | None:
    if not rules_of(tree.goal).maxima_finish or (is_game and not tree.eps):
        return None
    if not tree.eps:
        return f"A maximum is a query that gets the largest response that the true {tree._nouns.row} gives."
    if tree.side == "lower":
        return (
            f"An ε-maximum is a query whose response is within ε = {spell(tree.eps)} of the largest that the "
            f"true {tree._nouns.row} gives. Answers must be exact."
        )
    return (
        f"Answers may be off by ε = {spell(tree.eps)}, and the key finds a maximum to within "
        f"{spell(2 * tree.eps)}. A range of answers includes an end with a square bracket, and not a round one."
    )


def _guess_note(tree: QueryTreeData) -> str | None:
    guess = next((node for node in tree.nodes if node.guess), None)
    if guess is None:
        return None
    price = "counts as a question" if guess.cost is None else f"costs {spell(guess.cost)}"
    return f"Each guess {price}, even when only one {tree._nouns.row} is left."
