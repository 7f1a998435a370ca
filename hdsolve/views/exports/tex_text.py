"""Any text as ASCII that pdfLaTeX sets with no package, whatever the document's encodings."""

import unicodedata

from hdsolve.views.exports.latex import latex_text
from hdsolve.views.text.terminal import printable

_GREEK_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma sigma tau "
    "upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_SIGN_NAMES = (
    "leq geq neq approx pm times div cdot infty rightarrow leftarrow in surd mu mathsterling mathdollar"
)
_IN_MATHEMATICS = {
    **dict(zip("αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK_NAMES.split(), strict=True)),
    **dict(zip("≤≥≠≈±×÷·∞→←∈√µ£$", _SIGN_NAMES.split(), strict=True)),
}
_TEXT_NAMES = (
    "ss ae AE oe OE o O l L i ldots textendash textemdash textquoteleft textquoteright textquotedblleft "
    "textquotedblright textexclamdown textquestiondown texteuro"
)
_IN_TEXT = dict(zip("ßæÆœŒøØłŁı…–—‘’“”¡¿€", _TEXT_NAMES.split(), strict=True))
# LaTeX's default fonts lack these, and its T1 fonts have them.
_T1 = r"\fontencoding{T1}\selectfont"
_IN_T1 = dict(
    zip("þÞðÐđĐ«»", ["th", "TH", "dh", "DH", "dj", "DJ", "guillemotleft", "guillemotright"], strict=True)
)
_CHARACTERS = {
    **{character: f"$\\{name}$" for character, name in _IN_MATHEMATICS.items()},
    **{character: f"{{\\{name}}}" for character, name in _IN_TEXT.items()},
    **{character: f"{{{_T1}\\{name}}}" for character, name in _IN_T1.items()},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),
    **{character: f"$^{{{sign}}}$" for character, sign in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-", strict=True)},
    **{character: f"$_{digit}$" for digit, character in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    '"': r"{\ttfamily\char34}",
    "°": r"$^\circ$",
    "−": "$-$",
    "\N{NO-BREAK SPACE}": "~",
}
# The commands of the accents, by combining character.
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328",
        "`'^~=u.\"rHvdck",
        strict=True,
    )
)


def settable(text: str) -> str:
    """The text with each character that pdfLaTeX cannot set spelled as its code, such as [U+4E2D]."""
    return "".join(
        f"[U+{ord(character):04X}]" if _command(character) is None else character
        for character in _composed(text)
    )


def unsettable(text: str) -> list[str]:
    """The characters that `settable` spells out."""
    return [character for character in _composed(text) if _command(character) is None]


def tex_text(text: str) -> str:
    return "".join(_command(character) or "" for character in settable(text))


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", printable(text))


def _command(character: str) -> str | None:
    if character in _CHARACTERS:
        return _CHARACTERS[character]
    if character.isascii():
        return latex_text(character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if not (letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS):
        return None
    accent = _ACCENTS[marks[0]]
    if letter in "ij" and accent not in "dck":
        letter = f"\\{letter}"  # An accent above takes the place of the dot.
    font = _T1 if accent == "k" else ""
    return f"{{{font}\\{accent}{{{letter}}}}}"
