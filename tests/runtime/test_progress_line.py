"""The bounds that a running search shows."""

from fractions import Fraction

from hdsolve.runtime.driver import bounds_line


def test_long_fractions_are_rounded_outwards_even_past_the_range_of_floats():
    tiny = Fraction(1, 10**9)
    assert bounds_line("HD", 2 + tiny, 3 + tiny) == "2.0000 ≤ HD ≤ 3.0001"
    assert bounds_line("cost", 10**400 + tiny, None) == f"{10**400}.0000 ≤ cost"
