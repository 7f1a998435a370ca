"""Following a tree, from Python and at the terminal."""

import pytest

import hdsolve
from hdsolve.api.ask import ask
from hdsolve.trees.named.typed import as_players_write
from tests.support.strategies import literal_greedy, play, seeded_case


def test_every_row_is_found_in_as_many_steps_as_the_tree_says():
    for seed in range(120):
        cells, goal, labels, question = seeded_case(seed)
        asked = literal_greedy(cells, goal, labels)
        for f, row in enumerate(cells):
            walk = play(ask(**question), row, f"f{f + 1}")
            assert f"f{f + 1}" in walk.rows
            if goal == "max":
                assert row[int(walk.found[1:]) - 1] == max(row)
            else:
                assert walk.found == (str(labels[f]) if labels else f"f{f + 1}")
                assert len(walk.history) == sum(f in rows for rows in asked)


def test_a_row_whose_maximum_went_unnoticed_can_still_answer():
    walk = ask([[1, 0], [1, 2]])
    walk.answer(1)
    assert walk.answers == ("0", "2")
    walk.answer("0.0")
    assert (walk.found, walk.rows) == ("x1", ("f1",))


def test_a_refused_answer_changes_nothing():
    walk = ask([[0, 0], [0, 1], [1, 2]], goal="identify", first="x1")
    with pytest.raises(hdsolve.InputError, match="no answer to take back"):
        walk.back()
    walk.answer(0)
    for response, reason in [("o", "not a response"), (2, "no row fits"), (None, "neither")]:
        with pytest.raises(hdsolve.InputError, match=reason):
            walk.answer(response)
    assert (walk.query, walk.history) == ("x2", (("x1", "0"),))
    walk.answer(1)
    with pytest.raises(hdsolve.InputError, match="done"):
        walk.answer(1)


def test_a_script_with_a_typo_a_step_back_and_an_impossible_answer(answering):
    lines = ["wof", "", "meow", "back", "Woof", "rows", "n", "n", "y"]
    run = answering(lines, "pets.csv", "--goal", "guess")
    assert run.code == 0
    assert "1. sound? [back, cluck, meow, woof]" in run.out
    assert "'wof' is not a response" in run.out
    assert "dog, seal\n" in run.out
    assert "No row fits 'no'" in run.out
    assert run.out.endswith("Found seal after 3 queries.\n")


def test_a_response_wins_over_a_command_unless_a_colon_leads(answering):
    run = answering([":back", "back"], "pets.csv", "--goal", "identify")
    assert "no answer to take back" in run.out
    assert run.out.endswith("Found bird after 1 query.\n")


def test_quitting_and_the_end_of_input(answering):
    assert answering(["woof", "quit"], "pets.csv", "--goal", "guess").out.endswith("still fit: dog, seal.\n")
    run = answering(["woof"], "pets.csv", "--goal", "guess")
    assert run.code == 2
    assert "the input ended" in run.err


def test_a_saved_tree_brings_its_goal_and_must_fit(answering, cli, tmp_path):
    cli("tree", "pets.csv", "--goal", "identify", "--method", "greedy", "--first", "legs", "-o", "t.json")
    assert answering(["4", "woof"], "pets.csv", "--tree", "t.json").out.endswith(
        "Found dog after 2 queries.\n"
    )
    pets = (tmp_path / "pets.csv").read_text()
    (tmp_path / "other.csv").write_text(pets.replace("hen,cluck,2", "hen,cluck,4"))
    (tmp_path / "renamed.csv").write_text(pets.replace("legs", "feet"))
    for arguments, reason in [
        (["other.csv"], "does not fit this table"),
        (["renamed.csv"], "has no query 'legs'"),
        (["pets.csv", "--goal", "guess"], "made for identify"),
        (["pets.csv", "--objective", "average"], "does not go with --tree"),
        (["-"], "standard input"),
    ]:
        run = answering([], *arguments, "--tree", "t.json")
        assert (run.code, reason in run.err) == (2, True), run.err


def test_a_saved_tree_fits_the_same_rows_in_another_order():
    table = hdsolve.Table([[0, 1], [1, 0], [1, 2]], rows=[*"abc"], queries=[*"xy"])
    shuffled = hdsolve.Table([[2, 1], [1, 0], [0, 1]], rows=[*"cab"], queries=[*"yx"])
    assert ask(shuffled, hdsolve.greedy_tree(table, goal="guess")).query == "y"


def test_an_objective_makes_ask_search(answering):
    run = answering(["meow"], "pets.csv", "--goal", "identify", "--objective", "average", "--workers", 1)
    assert "proved optimal" in run.err
    assert run.out.endswith("Found cat after 1 query.\n")


def test_any_number_is_an_answer_under_eps(answering, tmp_path):
    (tmp_path / "t.csv").write_text("0,5\n5,0\n")
    run = answering(["2.5", "0.3", "4.61"], "t.csv", "--eps", "0.5")
    assert "No row fits '2.5'" in run.out
    assert "a maximum to within 1 after 2 queries: x2 gave 4.61" in run.out


def test_an_objective_makes_answers_exact_under_eps(answering, tmp_path):
    (tmp_path / "t.csv").write_text("0,5,4.5\n5,0,4.6\n")
    run = answering(["4.55", "4.6"], "t.csv", "--eps", "0.5", "--objective", "depth", "--workers", 1)
    assert "[4.5, 4.6]" in run.out and "the possible answers are 4.5, 4.6" in run.out
    assert "a maximum to within 0.5 after 1 query: x3 gave 4.6" in run.out


def test_mastermind_and_wordle_are_played_as_players_know_them(answering, tmp_path):
    run = answering(["7", "2 0"], "mastermind:2,3")
    assert "0B0W" in run.out
    assert "gave 2B0W" in run.out
    (tmp_path / "words.txt").write_text("elder\nerror\nother\n")
    run = answering(["gbbbg", "🟩🟩🟩🟩🟩"], "wordle:words.txt", "--first", "error")
    assert "G---G" in run.out
    assert "elder gave GGGGG" in run.out


@pytest.mark.parametrize(
    ("typed", "example", "meant"),
    [
        *[(typed, "0B0W", "1B2W") for typed in ("1b2w", "1 2", "1,2", "12", "2W 1B", "wbw")],
        ("2w", "0B0W", "0B2W"),
        ("0", "0B0C", "0B0C"),
        ("3", "0B0W", None),
        ("", "0B0W", None),
        ("g.yx_", "-----", "G-Y--"),
        ("🟩⬛🟨⬜⬜", "-----", "G-Y--"),
        ("gy", "-----", None),
        ("crane", "-----", None),
    ],
)
def test_spellings_that_players_use(typed, example, meant):
    assert as_players_write(typed, example) == meant
