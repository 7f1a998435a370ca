"""Small tables as people really have them, through the command line."""

import io
import json
import shlex
from pathlib import Path

import pytest

FILES = {
    "either.csv": "plant,petal,leaf,stem alpha,red,smooth,round beta,white,smooth,square "
    "gamma,red/white,hairy,round",
    "unknown.csv": "fault,lamp,hum,smell fuse,on,no,no relay,off,yes,no pump,?,no,yes",
    "variable.csv": "fault,lamp,hum,smell fuse,+,-,- relay,-,+,- pump,v,-,+",
    "slash.csv": "taxon,c1,c2,c3 A,0,0,0 B,1,1,0 C,0/1,0,1",
    "signs.csv": "fault;s1;s2;s3 leak;-1;0;0 clog;+1;+1;0 drift;-1,+1;0;+1",
    "priced.csv": "fault,scope,led,beep a,0,0,0 b,1,0,1 c,2,1,0 d,3,1,1",
    "costs.csv": "query,cost scope,50 led,1 beep,1",
    "two-costs.csv": "query,euros,minutes scope,50,1 led,1,3 beep,1,3",
    "measured.csv": "length,width,kind 1.1,3.0,small 1.2,2.0,small 1.3,1.0,small 2.1,3.0,big 2.2,1.0,big",
    "sizes.csv": "part,length a,1 b,2 c,3 d,4",
    "twins.csv": "fault,t1,t2 fuse,0,0 relay,1,0 wire,1,0 pump,1,1",
    "two-labels.csv": "q1,q2,class 0,0,x 0,1,y 1,0,x 1,0,y",
    "repeats.csv": "kind,q1,q2" + " x,0,0" * 6 + " y,1,0 z,1,1",
    "own-prior.csv": "fault,rate,t1,t2 fuse,5,0,0 relay,3,1,0 pump,2,1,1",
}
UNCERTAIN = {
    "either.csv": "--either /",
    "unknown.csv": "--unknown '?'",
    "variable.csv": "--unknown v",
    "slash.csv": "--either /",
    "signs.csv": "--either ,",
}


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """Run a command line among the files, under the goal identify unless it names another."""
    monkeypatch.chdir(tmp_path)
    for name, lines in FILES.items():
        Path(name).write_text(lines.replace(" ", "\n") + "\n")

    def run_line(line, *answers):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{answer}\n" for answer in answers)))
        command, *arguments = shlex.split(line)
        return cli(command, "--goal", "identify", "--workers", 1, *arguments)

    return run_line


def queries(result):
    return [node["query"] for node in result["tree"]["nodes"] if "query" in node]


@pytest.mark.parametrize("name", UNCERTAIN)
def test_an_uncertain_cell_is_on_each_of_its_branches(run, name):
    depth = run(f"tree {name} {UNCERTAIN[name]} --json").json
    average = run(f"tree {name} {UNCERTAIN[name]} --objective average --json").json
    assert (depth["status"], depth["upper"], depth["warnings"]) == ("optimal", "2", [])
    assert (average["status"], average["upper"], average["average"]) == ("optimal", "5/3", "5/3")
    assert run(f"hd {name} {UNCERTAIN[name]} --goal guess --json").json["upper"] == "3"


@pytest.mark.parametrize("name", UNCERTAIN)
def test_without_its_option_an_uncertain_cell_draws_one_warning_that_names_it(run, name):
    result = run(f"tree {name} --json")
    (warning,) = (each for each in result.json["warnings"] if UNCERTAIN[name].split()[0] in each)
    assert result.err.count(warning) == 1
    assert result.json["tree"]["warnings"] == result.json["warnings"]


def test_a_red_gamma_is_not_called_alpha(run):
    assert "Found gamma after 2" in run("ask either.csv --either / --first petal", "red", "hairy").out
    assert "Found gamma after 1" in run("ask either.csv --either / --given petal=red", "hairy").out


@pytest.mark.parametrize("strategy", ["", "--objective average", "--objective randomized", "--rule entropy"])
def test_two_cheap_queries_beat_a_dear_one(run, strategy):
    result = run(f"tree priced.csv --costs costs.csv {strategy} --json").json
    assert set(queries(result)) == {"led", "beep"}
    assert (result["upper"], result["worst_cost"], result["average_cost"]) == ("2", "2", "2")


def test_depth_still_counts_queries(run):
    result = run("tree priced.csv --costs two-costs.csv --cost-column euros --max-depth 1 --json").json
    assert (result["upper"], result["worst_cost"], result["depth"], result["average"]) == ("50", "50", 1, "1")


def test_a_guess_has_a_cost(run):
    result = run("tree priced.csv --goal guess --costs costs.csv --guess-cost 2.5 --json").json
    assert (result["status"], result["upper"]) == ("optimal", "9/2")


def test_a_saved_tree_brings_its_costs_and_given_answers_to_ask(run):
    run("tree priced.csv --costs costs.csv --given led=1 -o tree.json")
    asked = run("ask priced.csv --tree tree.json", "0")
    assert "1. beep? (cost 1)" in asked.out and "Found c after 1 query, at a cost of 1." in asked.out
    for other, reason in [
        ("--given led=0", "starts from led=1"),
        ("--costs two-costs.csv --cost-column minutes", "another cost for 'beep'"),
        ("--rule parts", "--rule does not go with --tree"),
    ]:
        refused = run(f"ask priced.csv --tree tree.json {other}")
        assert refused.code == 2 and reason in refused.err


def test_a_measured_column_becomes_one_question(run):
    result = run("tree measured.csv --label kind --thresholds --json").json
    assert queries(result) == ["length ≤ 1.7"] and result["warnings"] == []
    assert "Found kind: small after 1" in run("ask measured.csv --label kind --thresholds", "1.15").out
    assert "--threshold" in " ".join(run("tree measured.csv --label kind --json").json["warnings"])


def test_one_measurement_answers_every_threshold_of_its_column(run):
    asked = run("ask sizes.csv --thresholds", "2.9")
    assert "2. length ≤ 3.5? yes, by the measurement\nFound c after 2 queries." in asked.out
    asked = run("ask sizes.csv --thresholds", "no", "1.2", "3.8")
    assert "1.2 does not fit the earlier answer no" in asked.out and "Found d" in asked.out
    assert "Found c after 0" in run("ask sizes.csv --thresholds --given length=2.9").out


def test_a_tree_with_thresholds_says_how_to_read_its_table(run):
    run("tree sizes.csv --thresholds -o tree.json")
    refused = run("ask sizes.csv --tree tree.json")
    assert refused.code == 2 and "--threshold length" in refused.err


@pytest.mark.parametrize("goal", ["identify", "guess"])
@pytest.mark.parametrize("form", ["txt", "svg", "dot"])
def test_a_leaf_names_its_merged_rows(run, goal, form):
    assert "relay or wire" in run(f"tree twins.csv --goal {goal} -o tree.{form}").out
    assert "relay or wire" in Path(f"tree.{form}").read_text(encoding="utf-8")


def test_ask_and_the_json_name_merged_rows(run):
    run("tree twins.csv --first t1 -o tree.json")
    assert {"rows": 1, "found": ["relay"], "merged": ["wire"]} in json.loads(Path("tree.json").read_text())[
        "nodes"
    ]
    assert "Found relay or wire after 2 queries." in run("ask twins.csv --tree tree.json", 1, 0).out


def test_equal_rows_with_two_labels_get_one_leaf_and_a_warning(run):
    result = run("tree two-labels.csv --label class --json").json
    assert result["depth"] == 2 and "x or y" in [node.get("label") for node in result["tree"]["nodes"]]
    assert "different labels" in result["warnings"][0]


def test_repeats_weigh_rows(run):
    line = "tree repeats.csv --label kind --objective average --json"
    assert run(line).json["upper"] == "5/3"
    assert run(f"{line} --prior counts").json["upper"] == "5/4"


def test_the_priors_own_column_is_no_query(run):
    result = run(
        "tree own-prior.csv --objective average --prior own-prior.csv --prior-column rate --json"
    ).json
    assert (result["upper"], result["warnings"]) == ("3/2", []) and "rate" not in queries(result)


@pytest.mark.parametrize("form", ["json", "txt", "svg", "dot"])
def test_a_warning_travels_into_the_saved_tree(run, form):
    run(f"tree either.csv -o tree.{form}")
    assert "--either" in Path(f"tree.{form}").read_text(encoding="utf-8")


def test_ask_repeats_a_warning_that_only_the_tree_has(run):
    run("tree twins.csv --first t1 -o tree.json")
    tree = json.loads(Path("tree.json").read_text())
    Path("tree.json").write_text(json.dumps(tree | {"warnings": ["an old doubt"]}))
    assert "When the tree was made: an old doubt" in run("ask twins.csv --tree tree.json", 0).err


@pytest.mark.parametrize("command", ["tree", "ask", "report -o page.html"])
@pytest.mark.parametrize(
    ("costs", "named"),
    [
        ("scope,50 led,0 beep,1", "line 3"),
        ("scope,50 led,-2 beep,1", "line 3"),
        ("scope,50 led, beep,1", "line 3"),
        ("scope,50 beep,1", "led"),
        ("scope,50 led,1 beep,1 probe,4", "probe"),
    ],
    ids=["zero", "negative", "empty", "missing", "for no query"],
)
def test_a_bad_cost_is_refused_with_its_place(run, command, costs, named):
    Path("bad.csv").write_text(f"query,cost {costs}".replace(" ", "\n"))
    refused = run(f"{command} priced.csv --costs bad.csv")
    assert (refused.code, refused.out) == (2, "") and named in refused.err.splitlines()[-1]


@pytest.mark.parametrize("command", ["tree", "ask", "report -o page.html"])
@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("slash.csv --either / --goal max", ["row 'C', column 'c1'", "--goal identify"]),
        ("priced.csv --given led=7", ["'7' at 'led'", "one of 0, 1"]),
        ("priced.csv --given led=0 --given scope=3", ["'3' at 'scope'", "--given"]),
        ("priced.csv --given led=0 --given led=1", ["two answers to 'led'"]),
        ("priced.csv --given lde=0", ["no query 'lde'"]),
        ("priced.csv --given led", ["QUERY=RESPONSE"]),
        ("priced.csv --goal guess --guess-cost 0", ["--guess-cost is 0"]),
        ("priced.csv --guess-cost 2", ["--goal guess"]),
        ("priced.csv --cost-column euros", ["--costs"]),
    ],
)
def test_a_question_that_makes_no_sense_is_refused_with_the_way_out(run, command, arguments, named):
    refused = run(f"{command} {arguments}")
    assert (refused.code, refused.out) == (2, "")
    assert [words for words in named if words not in refused.err.splitlines()[-1]] == []


@pytest.mark.parametrize("other", ["--method optimal", "--max-depth 2", "--goal max --eps 0.1"])
def test_a_rule_goes_with_plain_greedy_only(run, other):
    refused = run(f"tree priced.csv --rule entropy {other}")
    assert refused.code == 2 and "--rule" in refused.err
