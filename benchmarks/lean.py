"""The checker that is proved correct, beside the lone Python checker."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Figure, Setting, UnavailableError, at_most, case, equals, hdsolve, run

_ROOT = Path(__file__).parents[1]
_LEAN_CHECKER = _ROOT / "lean/.lake/build/bin/check-hd"
_PYTHON_CHECKER = _ROOT / "hdsolve/certificates/checker.py"


def _beside_python(name: str, certificates: list[Path]) -> Iterator[Figure]:
    """Each checker runs as a process of its own. The ratio is the largest of any one file."""
    lean = [run(_LEAN_CHECKER, path) for path in certificates]
    python = [run(sys.executable, _PYTHON_CHECKER, path) for path in certificates]
    pairs = list(zip(lean, python, strict=True))
    accepted = sum(ours.code == theirs.code == 0 for ours, theirs in pairs)
    yield equals(f"{name}: certificates that both accept", accepted, len(certificates))
    seconds = [f"{sum(process.seconds for process in processes):.3g} s" for processes in (lean, python)]
    yield Figure(f"{name}: Lean, Python", ", ".join(seconds))
    ratio = max(ours.seconds / theirs.seconds for ours, theirs in pairs)
    yield at_most(f"{name}: Lean against Python", ratio, 5, "×")


def _solved(setting: Setting, table: str) -> Path:
    certificate = setting.scratch / "hd.cert"
    certificate.unlink(missing_ok=True)
    hdsolve("hd", table, "--certificate", certificate)
    return certificate


@case("verify-lean")
def _lean_checker(setting: Setting) -> Iterator[Figure]:
    if run(_ROOT / "scripts/lake", "build").code:
        raise UnavailableError("needs Lean, and scripts/lake build failed")
    yield from _beside_python("The catalogue", sorted(_ROOT.glob("instances/catalogue/*/hd.cert")))
    yield from _beside_python("MM(4,6)", [_solved(setting, "mastermind:4,6")])
    lists = [str(setting.data(f"wordle/wordlist_orig_{name}")) for name in ("hidden", "all")]
    yield from _beside_python("Wordle", [_solved(setting, "wordle:" + ",".join(lists))])
