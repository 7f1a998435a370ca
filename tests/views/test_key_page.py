"""The key to click through, in real browsers, from a file."""

import json
import re
from fractions import Fraction
from pathlib import Path
from random import Random

import pytest
from pypdf import PdfReader

import hdsolve
from hdsolve.model.exact import spell
from hdsolve.model.names import counted, either
from hdsolve.views.text.terminal import printable
from tests.support import keys
from tests.support.keys import (
    HOSTILE,
    LONG,
    Lead,
    Sample,
    assert_key_is_right,
    assert_right_finding,
    catalogue,
    markdown_steps,
    named_after,
    names_of,
    responses_by_question,
    rows_to_follow,
    samples,
    seeded_sample,
)
from tests.support.pages import SCHEMES, layout_faults
from tests.support.samples import read_sample, reloaded

pytestmark = pytest.mark.thorough

READER = Path(keys.__file__).with_name("key_reader.js").read_text(encoding="utf-8")
SAMPLES = samples()


@pytest.fixture
def show(visit, tmp_path):
    """Open the page of a tree. One tab serves for all the trees that have the same settings."""
    path = tmp_path / "key.html"
    tabs = {}

    def show_tree(tree, **settings):
        tree.save(path)
        kind = repr(settings)
        if kind in tabs:
            tabs[kind].reload()
        else:
            tabs[kind] = visit(path, **settings)
        tabs[kind].evaluate(READER)
        return tabs[kind]

    return show_tree


def call(page, method, argument=None):
    """Playwright passes one text far faster than nested lists."""
    script = f"text => JSON.stringify(reader.{method}(JSON.parse(text)))"
    return json.loads(page.evaluate(script, json.dumps(argument)))


def ends_by_row(page, sample):
    rows = rows_to_follow(sample)
    responses = [list(map(list, responses_by_question(sample.table, row).items())) for row in rows]
    return zip(rows, call(page, "follow", responses), strict=True)


def assert_page_is_right(page, sample):
    for row, ends in ends_by_row(page, sample):
        assert ends
        for answers, sight in ends:
            assert sight["state"] == "found"
            assert_right_finding(sample, row, answers, sight["heading"])


def page_steps(page):
    steps = call(page, "steps")
    return {number: (question, [Lead(*lead) for lead in leads]) for number, question, leads in steps}


def test_every_row_of_every_sample_reaches_its_leaf(show):
    for sample in [*SAMPLES.values(), *catalogue(["max"])]:
        assert_page_is_right(show(sample.tree()), sample)


def test_so_it_does_on_a_page_without_the_table(show):
    passed_maximum = Sample(hdsolve.Table([[1, 0], [1, 2]]), {"goal": "max", "first": 1})
    names = ("pump-priced", "plants-label", "flowers-identify", "doses-max", "doses-thresholds")
    for sample in [passed_maximum, *(SAMPLES[name] for name in names)]:
        page = show(reloaded(sample.tree()))
        assert "only follows the key" in page.inner_text("#tree-only")
        assert not page.is_visible("#skip")
        assert not page.is_visible("#others")
        assert_page_is_right(page, sample)


def test_after_a_skip_every_row_is_found_or_said_to_fit(show):
    states = set()
    for name in ("faults-identify", "pump-priced", "plants-label", "flowers-guess", "doses-max", "words-max"):
        sample = SAMPLES[name]
        page = show(sample.tree())
        skipped = page.inner_text("#question")
        page.click("#skip")
        assert "greedy" in page.inner_text("#off-tree")
        for row, ends in ends_by_row(page, sample):
            for answers, sight in ends:
                states.add(sight["state"])
                assert skipped not in dict(answers)
                assert sample.table.row_names[row] in sight["names"]
                if sight["state"] == "found" or sample.options["goal"] != "max":
                    assert_right_finding(sample, row, answers, sight["heading"])
    assert states == {"found", "open"}


def test_with_scripts_off_it_is_the_numbered_key(show, tmp_path):
    for sample in SAMPLES.values():
        tree = sample.tree()
        page = show(tree, java_script_enabled=False)
        tree.save(tmp_path / "key.md")
        written = markdown_steps((tmp_path / "key.md").read_text(encoding="utf-8"))
        if 0 in written:
            assert page.inner_text("#key").strip() == written[0].text
        else:
            assert page_steps(page) == written
            assert_key_is_right(sample, page_steps(page))
    page = show(SAMPLES["plants-label"].tree(), java_script_enabled=False)
    assert page.locator("button:visible").count() == 0
    page.click("#step-1 li:has-text('lobed') a")
    assert page.inner_text(":target h3").startswith("sap?")


def sight_of(walk, sample):
    """What the page should show where a walk of `ask` stands. The heading of an end is judged apart."""
    total = counted(len(walk.history), "question")
    if {"costs", "guess_cost"} & sample.options.keys():
        total += f", at a cost of {spell(walk.cost)}"
    return {
        "state": "asking" if not walk.done else "open" if walk._is_stuck else "found",
        "heading": end_of(walk, sample)
        if walk.done
        else question_of(sample, walk.query, walk.is_guess, walk),
        "responses": list(walk.answers),
        "names": sorted(walk.names),
        "isOffTree": walk.plan != "tree" and not walk.done,
        "total": total if len(walk._steps) > 1 else "",
        "isRefused": False,
    }


def question_of(sample, name, is_guess, walk=None):
    if not is_guess:
        return f"Play {name}" if sample.table.legend else f"{name}?"
    names = either(names_of(sample.table, sample.table.row_names.index(name)))
    return f"It must be {names}" if walk is not None and walk.answers == ("yes",) else f"Is it {names}?"


def end_of(walk, sample):
    if sample.options["goal"] == "max":
        return walk._largest_answer()[0] if walk.history or "given" in sample.options else "No answer yet"
    found = list(walk.labels or walk.names)
    if len(found) > 6:
        found[5:] = [f"one of {len(found) - 5} more"]
    return (sample.table._nouns.labelled("") if walk.labels else "") + either(found)


def random_move(walk, sample, random):
    """Make a move in Python, and return it as the page's reader takes it; or None, if that move cannot be made."""
    kind = random.choice(["answer", "answer", "skip", "skip", "choose", "choose", "back", "measure"])
    if kind == "back":
        walk.back()
        return ["press", "back"]
    if kind == "choose":
        if walk.done and not walk._is_stuck:
            return None
        is_guess = sample.options["goal"] == "guess" and random.random() < 0.3
        name = random.choice(walk.rows if is_guess else sample.table.query_names)
        if (name, is_guess) == (walk.query, walk.is_guess):
            return None
        walk.choose(name, guess=is_guess)
        return ["choose", name, question_of(sample, name, is_guess)]
    if walk.done:
        return None
    if kind == "skip":
        walk.skip()
        return ["press", "skip"]
    if kind == "measure" and "≤" in walk.query:
        number = spell(Fraction(random.randrange(20), 20))
        walk.answer(number)
        return ["measure", number]
    response = random.choice(walk.answers)
    walk.answer(response)
    return ["answer", response]


def test_the_page_and_ask_agree_on_random_walks(show):
    passed_maximum = Sample(
        hdsolve.Table([[1, 0, 0], [1, 2, 0], [1, 0, 3]]), {"goal": "max", "given": {"x1": "1"}}
    )
    seeded = [seeded_sample(Random(seed)) for seed in range(24)]
    states = set()
    for seed, sample in enumerate([*SAMPLES.values(), passed_maximum, *seeded]):
        random = Random(seed)
        tree = sample.tree()
        moves = []
        sights = []
        for _ in range(12 if sample.table._thresholds else 3):
            walk = hdsolve.ask(sample.table, tree)
            for _ in range(20):
                try:
                    move = random_move(walk, sample, random)
                except hdsolve.InputError:
                    continue
                if move is not None:
                    moves.append(move)
                    sights.append(sight_of(walk, sample))
            if len(walk._steps) > 1 or walk._chosen is not None:
                moves.append(["press", "restart"])
                sights.append(sight_of(hdsolve.ask(sample.table, tree), sample))
        seen = call(show(tree), "play", moves)
        for count, (sight, expected) in enumerate(zip(seen, sights, strict=True), 1):
            assert sight == expected, (seed, moves[:count])
        states |= {(sample.options["goal"], sight["state"]) for sight in sights}
    assert len(states) == 9


def test_a_typed_number_is_compared_exactly_and_a_bad_one_is_refused(show, tmp_path):
    (tmp_path / "rods.csv").write_text("rod,length\na,0.1\nb,0.5\nc,0.9\nd,1.3\n")
    page = show(
        hdsolve.greedy_tree(hdsolve.read_table(tmp_path / "rods.csv", thresholds=True), goal="identify").tree
    )
    for typed, found in [
        ("0.3", "a"),
        ("0.30000000000000000001", "b"),
        (" 0,8 ", "c"),
        ("7/5", "d"),
        ("-2e3", "a"),
    ]:
        page.fill("#measurement", typed)
        page.press("#measurement", "Enter")
        assert page.inner_text("#question") == found
        assert "by the measurement" in page.inner_text("#history")
        page.click("#back")
    for typed in ("", "3 cm", "1,500", "1/0", "."):
        assert page.evaluate("typed => reader.play([['measure', typed]])[0].isRefused", typed)
    page.evaluate("reader.play([['answer', 'yes'], ['measure', '1.2']])")
    assert "does not fit the earlier answer “yes” to “length ≤ 0.7”" in page.inner_text("#error")


def test_the_keyboard_alone_will_do(show):
    page = show(hdsolve.greedy_tree(hdsolve.Table([[n] for n in range(30)]), goal="identify").tree)
    assert page.inner_text("#all-responses") == "Show all 30 answers"
    page.keyboard.press("Tab")
    page.keyboard.type("2")
    page.keyboard.press("Enter")
    assert page.inner_text(":focus") == "f3"
    assert page.get_by_role("heading", name="f3").count() == 1
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.inner_text(":focus") == "x1?"


def test_eps_greedy_is_followed_by_ranges(show):
    page = show(hdsolve.greedy_tree(read_sample("doses"), eps="0.05").tree)
    assert "its answers are ranges" in page.inner_text("#tree-only")
    sights = page.evaluate("reader.play([['answer', '[0.25, 0.35]'], ['answer', 'otherwise']])")
    assert [sight["heading"] for sight in sights] == ["5 mg?", "the query with the largest answer so far"]
    assert page.text_content("#kicker") == "Found a maximum to within 0.1"


def test_users_text_stays_text(show):
    """`visit` fails on any dialog, error or request."""
    for goal in ("identify", "guess"):
        sample = Sample(named_after(HOSTILE), {"goal": goal})
        page = show(sample.tree())
        assert page.evaluate("reader.look().names") == sorted(map(printable, HOSTILE))
        assert_page_is_right(page, sample)
        assert_key_is_right(sample, page_steps(page))
        assert page.locator("script").count() == 2
        assert page.locator("img, b, a:not([href^='#step-'])").count() == 0


def test_no_other_script_may_run(chromium, tmp_path):
    path = tmp_path / "key.html"
    SAMPLES["faults-guess"].tree().save(path)
    path.write_text(
        path.read_text(encoding="utf-8").replace("MOST_NAMES = ", "MOST_NAMES =  "), encoding="utf-8"
    )
    with chromium.new_page() as page:
        page.goto(path.as_uri())
        assert not page.is_visible("#walk")
        assert page.is_visible("#step-1")


def faults_in_each_state(page):
    """At the start with all unfolded, off the tree, and at an end."""
    page.evaluate("document.getElementById('toggle-key').click()")
    faults = []
    for moves in ("[]", "[['press', 'skip']]"):
        page.evaluate(f"reader.play({moves})")
        page.evaluate("document.getElementById('others').open = true")
        faults += layout_faults(page)
    while responses := page.evaluate("reader.look().responses"):
        page.evaluate(f"reader.play([['answer', reader.look().responses[{len(responses) - 1}]]])")
    return faults + layout_faults(page)


def trees_to_lay_out():
    long_names = Sample(named_after(LONG), {"goal": "guess", "costs": [1, "1/3", 1000]})
    return [sample.tree() for sample in (long_names, SAMPLES["doses-thresholds"], SAMPLES["words-max"])]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_nothing_is_clipped_in_chromium(show, scheme):
    for tree in trees_to_lay_out():
        assert faults_in_each_state(show(tree, color_scheme=scheme)) == []
        assert layout_faults(show(tree, color_scheme=scheme, java_script_enabled=False)) == []


def test_nothing_is_clipped_in_firefox(firefox, tmp_path):
    for tree in trees_to_lay_out():
        tree.save(tmp_path / "key.html")
        firefox.goto((tmp_path / "key.html").as_uri())
        firefox.evaluate(READER)
        assert firefox.evaluate("reader.look().state") == "asking"
        assert faults_in_each_state(firefox) == []


def test_250_rows_print_on_a_few_pages_with_no_step_split(show, tmp_path):
    random = Random(0)
    table = hdsolve.Table([[random.choice(["low", "mid", "high"]) for _ in range(20)] for _ in range(250)])
    page = show(hdsolve.greedy_tree(table, goal="identify").tree, color_scheme="dark")
    steps = page_steps(page)
    page.pdf(path=tmp_path / "key.pdf", format="A4")
    sheets = [sheet.extract_text() for sheet in PdfReader(tmp_path / "key.pdf").pages]
    assert len(sheets) <= 6
    assert "Skip" not in sheets[0]
    printed = []
    for sheet in sheets:
        numbers = [int(number) for number in re.findall(r"(\d+)\s+x\d+\?", sheet)]
        assert len(re.findall(r"\b(?:low|mid|high)\b", sheet)) == sum(
            len(steps[number][1]) for number in numbers
        )
        printed += numbers
    assert sorted(printed) == list(steps)
