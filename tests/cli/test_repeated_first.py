"""Who repeats `--first` most likely means an opening, which is what `--given` is for."""

import io

from hdsolve.cli.main import COMMANDS, build_parser


def test_only_tree_and_ask_have_the_option():
    commands = build_parser(COMMANDS)._subparsers._group_actions[0].choices
    assert [name for name, parser in commands.items() if "--first" in parser._option_string_actions] == [
        "tree",
        "ask",
    ]


def test_the_last_one_counts_and_a_warning_points_to_given(cli):
    command = ["tree", "mastermind:2,3", "--json", "--quiet"]
    twice = cli(*command, "--first", "11", "--first", "12")
    once = cli(*command, "--first", "12")
    (warning,) = twice.json["warnings"]
    assert "only the last, '12', counts" in warning
    assert "--given QUERY=RESPONSE" in warning
    assert (twice.code, twice.err) == (0, f"Warning: {warning}\n")
    assert (twice.json["first"], twice.json["upper"]) == ("12", once.json["upper"])
    assert (once.err, once.json["warnings"]) == ("", [])


def test_ask_warns_too(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("2 0\n"))
    run = cli("ask", "mastermind:2,3", "--first", "11", "--first", "23")
    assert (run.code, run.err.count("--given")) == (0, 1)
    assert "23 gave 2B0W" in run.out
