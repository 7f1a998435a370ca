"""ASCII for the symbols that we print, where the output's encoding lacks them."""

import codecs
import unicodedata

_SYMBOLS = {
    "├": "|",
    "│": "|",
    "└": "`",
    "─": "-",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "≈": "~",
    "±": "+/-",
    "×": "x",
    "·": "*",
    "−": "-",
    "–": "-",
    "—": "--",
    "→": "->",
    "…": "...",
    "√": "sqrt",
    "∞": "infinity",
    "⌊": "floor(",
    "⌋": ")",
    "⌈": "ceil(",
    "⌉": ")",
    "‘": "'",
    "’": "'",
    "“": '"',
    "”": '"',
    "⁺": "+",
    "⁻": "-",
    "ℓ": "l",
    "Σ": "sum",
    "ε": "eps",
    "λ": "lambda",
    "Λ": "Lambda",
}


def stand_in(character: str) -> str:
    """`<=` for ≤, `theta` for θ, `^2` for ², and Python's escape for a character that is none of ours."""
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    kind, _, last_word = unicodedata.name(character, "").rpartition(" ")
    if kind == "GREEK SMALL LETTER":
        return last_word.lower()
    if kind == "GREEK CAPITAL LETTER":
        return last_word.capitalize()
    if kind == "SUPERSCRIPT" and character.isdigit():
        return f"^{unicodedata.digit(character)}"
    if kind == "SUBSCRIPT" and character.isdigit():
        return str(unicodedata.digit(character))
    return ascii(character)[1:-1]


def _replace(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    lacking = error.object[error.start : error.end]
    return "".join(map(stand_in, lacking)), error.end


# The name to give as `errors` when encoding.
STAND_INS = "hdsolve-stand-ins"
codecs.register_error(STAND_INS, _replace)
