"""A tree's findings for new rows, as text."""

from itertools import islice

from hdsolve.model.names import counted
from hdsolve.model.reprs import shortened
from hdsolve.trees.predicting.result import PredictionData
from hdsolve.views.text.terminal import printable

_FINDINGS_SHOWN = 4
_LONGEST_FINDING = 30


def tally(predictions: PredictionData) -> str:
    """`12 rows, 1 with no answer`."""
    rows = counted(len(predictions), "row")
    unanswered = int((~predictions.answered).sum())
    return f"{rows}, {unanswered} with no answer" if unanswered else rows


def preview(predictions: PredictionData) -> str:
    """The tally and the first findings, on one short line."""
    shown = []
    for row in range(min(len(predictions), _FINDINGS_SHOWN)):
        found = predictions[row]
        if isinstance(found, str):
            found = shortened(found, _LONGEST_FINDING)
        shown.append(repr(found))
    if len(predictions) > _FINDINGS_SHOWN:
        shown.append("…")
    return printable(f"{tally(predictions)}: [{', '.join(shown)}]")


def describe_predictions(predictions: PredictionData, most: int | None = None) -> str:
    """One line for each row, up to `most`, with its finding or the reason why it has none."""
    if not len(predictions):
        return "There are no rows."
    lines = []
    for position, row in enumerate(islice(predictions._records(), most)):
        place = str(position) if row["line"] is None else f"{predictions._names.line_word} {row['line']}"
        lines.append([row["name"] or place, row["reason"] or row["found"]])
    if len(lines) < len(predictions):
        lines.append(["…", f"{tally(predictions)}; to_pandas() has them all"])
    # A finding may list thousands of rows, so the others are not padded to its length.
    width = max(len(printable(name)) for name, _ in lines)
    return "\n".join(f"{printable(name):{width}}  {printable(found)}" for name, found in lines)
