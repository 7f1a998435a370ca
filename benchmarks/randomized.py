"""The randomized game on tables with little symmetry, where it takes hundreds of trees."""

from collections.abc import Iterator
from fractions import Fraction

from benchmarks.harness import Figure, Setting, at_most, case, equals, hdsolve

_FAMILIES = (
    ("random:80,14", "guess"),
    ("random:80,14,seed=1", "guess"),
    ("random:120,16", "identify"),
    ("symptoms:50,25", "guess"),
    ("symptoms:50,25,seed=1", "identify"),
)


def _closed(setting: Setting, name: str, *question: object) -> Iterator[Figure]:
    certificate = setting.scratch / "randomized.cert"
    options = ("--objective=randomized", "--time-limit=60", "--json", "--certificate", certificate)
    answer = hdsolve("tree", *question, *options).json
    bounds = " to ".join(f"{float(Fraction(answer[side])):.6f}" for side in ("lower", "upper"))
    yield Figure(f"{name}: randomized", bounds, "closed", answer["lower"] == answer["upper"])
    yield at_most(f"{name}: solving with a certificate", answer["seconds"], 60)
    check = hdsolve("verify", certificate)
    yield equals(f"{name}: exit code of verify, on {certificate.stat().st_size / 1e6:.3g} MB", check.code, 0)
    yield at_most(f"{name}: verifying", check.seconds, 600)


@case("randomized-zoo")
def zoo(setting: Setting) -> Iterator[Figure]:
    for goal in ("guess", "identify"):
        table = (setting.data("uci/zoo.csv"), "--drop=class_type")
        yield from _closed(setting, f"Zoo under {goal}", *table, "--goal", goal)


@case("randomized-families")
def families(setting: Setting) -> Iterator[Figure]:
    for family, goal in _FAMILIES:
        yield from _closed(setting, f"{family} under {goal}", family, "--goal", goal)
