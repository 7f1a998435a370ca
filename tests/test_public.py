"""What programs may rely on. Entries may be added to the fixture; none may go or change."""

import dataclasses
import hashlib
import inspect
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import hdsolve
from hdsolve.cli.main import COMMANDS, build_parser
from tests.support.folders import FIXTURES

EXAMPLES = {
    "hd": ["needles:3"],
    "verify": [FIXTURES / "formats" / "hd-v1.cert"],
    "tree": ["needles:3", "--objective", "randomized"],
    "compare": ["needles:3"],
    "panel": ["needles:3"],
    "dims": ["needles:3"],
    "allocate": ["staircase"],
    "simulate": ["staircase", "--horizon", 100, "--runs", 2, "--policy", "crop"],
}


def python_surface():
    for name in hdsolve.__all__:
        thing = getattr(hdsolve, name)
        yield name
        if inspect.isfunction(thing):
            for at, parameter in enumerate(inspect.signature(thing).parameters.values()):
                place = "" if parameter.kind == parameter.KEYWORD_ONLY else f"{at}: "
                yield f"{name}({place}{parameter.name})"
        elif not issubclass(thing, Exception):
            fields = (
                [field.name for field in dataclasses.fields(thing)] if dataclasses.is_dataclass(thing) else []
            )
            yield from (f"{name}.{member}" for member in {*dir(thing), *fields} if not member.startswith("_"))


def flags():
    commands = build_parser(COMMANDS)._subparsers._group_actions[0].choices
    return (f"{name} {flag}" for name, parser in commands.items() for flag in parser._option_string_actions)


def json_fields(prefix, value):
    if isinstance(value, list) and value:
        yield from json_fields(f"{prefix}[]", value[0])
    for key in value if isinstance(value, dict) else ():
        yield f"{prefix}.{key}"
        yield from json_fields(f"{prefix}.{key}", value[key])


def pinned(name):
    return json.loads((FIXTURES / name).read_text(encoding="utf-8"))


@pytest.fixture
def surface(cli):
    found = {*python_surface(), *flags()}
    for command, arguments in EXAMPLES.items():
        found |= set(json_fields(f"{command} --json ", cli(command, *arguments, "--json").json))
    ranked = cli("tree", "needles:3", "--rank", 1, "--json").json
    return found | set(json_fields("tree --json ", {key: ranked[key] for key in ranked if "rank" in key}))


def test_all_that_was_released_still_works_and_all_that_is_public_is_pinned(surface):
    assert sorted(set(pinned("public-0.1.0.json")) - surface) == []
    assert sorted(surface) == pinned("public.json")


def test_the_released_list_is_as_it_was():
    """Else an entry could leave the product and both fixtures together."""
    entries = "\n".join(pinned("public-0.1.0.json"))
    assert hashlib.sha256(entries.encode()).hexdigest()[:16] == "e7b286d69a5e3e90"


def test_the_version(cli):
    assert re.fullmatch(r"\d+\.\d+\.\d+", hdsolve.__version__)
    assert cli("--version") == (0, f"hdsolve {hdsolve.__version__}\n", "")


def test_help_and_verify_import_no_slow_library():
    code = (
        "import sys; from hdsolve.cli.main import main\n"
        "from hdsolve.cli.main import COMMANDS, build_parser; build_parser(COMMANDS)\n"
        f"main(['verify', {str(EXAMPLES['verify'][0])!r}])\n"
        "sys.exit(bool({'numpy', 'numba', 'sympy', 'ortools', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def test_type_checkers_see_every_public_name():
    source = Path(hdsolve.__file__).with_suffix(".pyi").read_text(encoding="utf-8")
    assert [name for name in hdsolve.__all__ if f"{name} as {name}" not in source] == []
