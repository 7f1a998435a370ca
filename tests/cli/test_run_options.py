"""Each run option that a command's function takes is a flag of the command, and reaches the function."""

import inspect

import pytest

import hdsolve
from hdsolve.cli.main import build_parser
from hdsolve.cli.run_options import RUN_FLAGS, run_keywords
from tests.support.commands import WRITERS

FUNCTIONS = {
    "hd": "haystack_dimension",
    "tree": "optimal_tree",
    "compare": "compare",
    "dims": "dims",
    "allocate": "allocations",
    "simulate": "simulate",
    "report": "report",
}


@pytest.mark.parametrize("command", FUNCTIONS)
def test_the_flags_and_their_defaults_are_those_of_the_function(command):
    parameters = inspect.signature(getattr(hdsolve, FUNCTIONS[command])).parameters
    required = ["-o", "out.html"] if command == "report" else []
    args = build_parser([command]).parse_args([*WRITERS[command][:2], *required])
    assert run_keywords(args) == {name: parameters[name].default for name in RUN_FLAGS if name in parameters}
