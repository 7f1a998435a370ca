"""Labels as Python's values. A tree holds them as text, but 1 and True are what users compare them with."""

import re
from collections.abc import Iterable

from hdsolve.model.errors import InputError
from hdsolve.model.exact import Value, as_double, to_value

# Without a leading zero, which marks a code such as 007.
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]{1,99})?")
_TRUTHS = {"true": True, "false": False}


def native_labels(labels: Iterable[str]) -> dict[str, bool | int | float]:
    """Each label as a boolean, a whole number or a float, if all are of that kind and stay distinct; else none."""
    single = {each for label in labels for each in label.split(" or ")}
    native: dict[str, bool | int | float] = {}
    if all(label.casefold() in _TRUTHS for label in single):
        native = {label: _TRUTHS[label.casefold()] for label in single}
    elif all(map(_DECIMAL.fullmatch, single)):
        if any("." in label for label in single):
            doubles = {label: as_double(to_value(label)) for label in single}
            native = {label: double for label, double in doubles.items() if double is not None}
        else:
            native = {label: int(label) for label in single}
    return native if len(set(native.values())) == len(single) else {}


def compared_value(label: object) -> Value | None:
    """What a label is compared as, so that 1, 1.0, "1" and True are equal. None for what can be no label."""
    if isinstance(label, str):
        label = _TRUTHS.get(label.strip().casefold(), label)
    try:
        return to_value(label)
    except InputError:
        return None
