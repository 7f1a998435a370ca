"""A misspelt switch or a senseless value is an error, and a technique is off where it would be unsound."""

from dataclasses import dataclass

import pytest

from hdsolve.model.rules import rules_of
from hdsolve.runtime.parameters import Parameters, switch


@dataclass(frozen=True, kw_only=True)
class Example(Parameters):
    cache: bool = switch()
    symmetry: bool = switch(needs=("disjoint_blocks",))
    slice_work: int = 100


def test_a_misspelt_switch_is_refused():
    assert not Example().without("cache").cache
    with pytest.raises(ValueError, match="no switch 'cahce', only cache, symmetry"):
        Example().without("cahce")


@pytest.mark.parametrize(
    "given", [{"cache": 0}, {"slice_work": -1}, {"slice_work": 1.5}, {"slice_work": True}]
)
def test_a_senseless_value_is_refused(given):
    with pytest.raises(ValueError, match=next(iter(given))):
        Example(**given)


def test_a_technique_is_off_where_its_needs_are_not_met():
    assert Example().suited_to(rules_of("max")) == Example()
    assert Example().suited_to(rules_of("max", certain_cells=False)) == Example(symmetry=False)
