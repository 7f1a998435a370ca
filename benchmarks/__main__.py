"""Run benchmark cases, and print each figure beside its target."""

import argparse
import sys
import tempfile
from fnmatch import fnmatch
from importlib import import_module
from pathlib import Path

from benchmarks.harness import CASES, Setting, UnavailableError


def main() -> int:
    for module in sorted(Path(__file__).parent.glob("[a-z]*.py")):
        import_module(f"benchmarks.{module.stem}")
    parser = argparse.ArgumentParser(prog="scripts/benchmark", epilog=f"cases: {', '.join(CASES)}")
    parser.add_argument(
        "cases", nargs="*", default=["*"], metavar="CASE", help="names or patterns (default: all)"
    )
    parser.add_argument("--data", type=Path, metavar="DIR", help="the folder of real tables")
    parser.add_argument(
        "--peer", action="append", default=[], metavar="NAME=PROGRAM", help="mmstrat, selby or release"
    )
    args = parser.parse_args()
    peers = {name: Path(program) for name, _, program in (peer.partition("=") for peer in args.peer)}
    if unknown := [pattern for pattern in args.cases if not any(fnmatch(name, pattern) for name in CASES)]:
        parser.error(f"no case matches {unknown[0]!r}")
    missed = 0
    for name in dict.fromkeys(name for pattern in args.cases for name in CASES if fnmatch(name, pattern)):
        print(f"\n{name}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            try:
                for what, measured, target, met in CASES[name](Setting(args.data, peers, Path(scratch))):
                    verdict = "" if met is None else f"   target {target}: {'met' if met else 'MISSED'}"
                    print(f"  {what}: {measured}{verdict}", flush=True)
                    missed += met is False
            except UnavailableError as reason:
                print(f"  not run: {reason}")
    return int(missed > 0)


sys.exit(main())
