"""`ties="first"` defines φ and ψ for tied classes, and changes nothing else."""

import pytest

import hdsolve
from tests.support.vertices import Literal, seeded_class, seeded_tied_class


def test_without_ties_nothing_changes():
    classes = [cells for cells in map(seeded_class, range(40)) if all(f.count(max(f)) == 1 for f in cells)]
    assert len(classes) > 25
    for cells in classes:
        plain, first = (
            hdsolve.allocations(cells, ties=ties, workers=1).to_json() for ties in (None, "first")
        )
        assert {**plain, "seconds": 0} == {**first, "seconds": 0}


@pytest.mark.thorough
def test_c_is_unchanged_and_the_rest_equals_vertex_enumeration(tmp_path):
    positive = 0
    for seed in range(100):
        cells = seeded_tied_class(seed)
        psi = "other-best" if seed % 3 == 0 else "paper"
        literal = Literal(cells, psi=psi, ties="first")
        result = hdsolve.allocations(cells, ties="first", psi=psi, workers=1, certificate=tmp_path / "c")
        assert hdsolve.verify(tmp_path / "c", workers=1)[0]["ties"] == result.ties == "first"
        for f, found, plain in zip(literal.rows, result, hdsolve.allocations(cells, workers=1), strict=True):
            assert (found.c, found.t_star) == (plain.c, plain.t_star)
            assert (found.t_star is None) == (f.count(max(f)) > 1)
            for program in ("gamma", "phi", "psi"):
                assert getattr(found, program) == getattr(literal, program)(f)[1]
            positive += found.c > 0
    assert positive >= 20


def test_another_rule_is_refused():
    with pytest.raises(hdsolve.InputError, match="first"):
        hdsolve.allocations([[1, 1]], ties="last")
