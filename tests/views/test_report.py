"""The report: its parts, what it leaves out, and the files that it writes."""

import base64
import errno
import re
import signal

import pytest

import hdsolve
from hdsolve.model.errors import OutputError
from hdsolve.reporting import certificates
from hdsolve.runtime.files import Draft

QUICK = ("--horizon", 200, "--runs", 3, "--workers", 1)


def sections(html):
    return re.findall(r'<section id="([a-z-]+)"', html)


def quick(table, output=None, **options):
    table = hdsolve.family(table) if isinstance(table, str) else table
    return hdsolve.report(table, output, horizon=200, runs=3, workers=1, **options)


def test_a_bandit_has_every_part_and_certificates_that_verify(cli, tmp_path):
    result = cli("report", "staircase-plus", "-o", tmp_path / "page.html", "--json", *QUICK).json
    assert result["left_out"] == {} and result["cut_short"] == []
    assert result["regret"]["truth"] == "f2"  # The largest c.
    assert [path.name for path in tmp_path.iterdir()] == ["page.html"]
    html = (tmp_path / "page.html").read_text(encoding="utf-8")
    wanted = [
        "trees",
        "greedy",
        "table",
        "hardness",
        "ladder",
        "dimensions",
        "allocations",
        "regret",
        "certificates",
    ]
    assert sections(html) == wanted and "592/25" in html
    files = re.findall(r'download="([^"]+\.gz)" href="data:[^,]+,([^"]+)"', html)
    assert len(files) == 3
    for name, content in files:
        (tmp_path / name).write_bytes(base64.b64decode(content))
        assert f"hdsolve verify {name}" in html
        assert cli("verify", tmp_path / name, "--table", "staircase-plus").code == 0


@pytest.mark.parametrize(
    ("table", "goal", "left_out"),
    [
        ("needles:4", "guess", {"allocations", "regret"}),
        ("needles:4", "identify", {"allocations", "regret", "hardness"}),
        ("mastermind:2,2", "max", {"allocations", "regret"}),
        ([[1, 1, 0], [0, 1, 2]], "max", set()),
        ([["1/2"]], "max", set()),
        ([["a"]], "identify", {"allocations", "regret", "hardness"}),
    ],
)
def test_a_part_that_does_not_apply_is_left_out_with_its_reason(table, goal, left_out):
    result = quick(table, goal=goal)
    assert set(result.left_out) == left_out and not left_out & set(sections(result.html))
    assert all(reason[1:] in result.html for reason in result.left_out.values())


@pytest.mark.parametrize(
    ("solver", "part"),
    [
        ("solve_comparison", "comparison"),
        ("solve_dims", "dimensions"),
        ("solve_allocations", "allocations"),
        ("solve_simulation", "regret"),
    ],
)
def test_a_part_that_fails_does_not_fail_the_page(monkeypatch, solver, part):
    def broken(*_, **__):
        raise ZeroDivisionError("on purpose")

    monkeypatch.delenv("HDSOLVE_TRACEBACK", raising=False)
    monkeypatch.setattr(f"hdsolve.api.report.{solver}", broken)
    result = quick("staircase")
    assert list(result.left_out) == [part] and "on purpose" in result.html


def test_no_time_gives_a_page_that_says_so():
    result = quick("random:40,12,levels=3", time_limit=0)
    assert "Least average" in result.cut_short and 'id="cut-short"' in result.html
    assert {"allocations", "regret"} <= set(result.left_out)


@pytest.mark.parametrize(
    ("number", "part"), [(signal.SIGINT, "The allocations"), (signal.SIGTERM, "The regret curves")]
)
def test_a_signal_in_one_part_stops_them_all_and_the_page_says_so(tmp_path, number, part):
    def press(line):
        if line == part:
            signal.raise_signal(number)

    result = quick("random:20,12,levels=3", tmp_path / "page.html", time_limit=None, progress=press)
    assert result.interrupted and "by Ctrl-C" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert result.regret is None
    assert result.comparison.interrupted and result.dimensions.interrupted


def test_a_large_certificate_goes_beside_the_page_but_never_over_another_file(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(certificates, "MOST_EMBEDDED_BYTES", 0)
    table = tmp_path / "page-comparison.cert.gz"
    table.write_text("1,0\n0,1\n")
    for _ in range(2):
        result = quick([[1, 0], [0, 1]], tmp_path / "page.html", goal="guess")
        assert [path.name for path in result.beside] == [
            "page-comparison-2.cert.gz",
            "page-dimensions.cert.gz",
        ]
    assert table.read_text() == "1,0\n0,1\n" and len(list(tmp_path.iterdir())) == 4
    for path in result.beside:
        assert f'href="./{path.name}"' in result.html and cli("verify", path).code == 0


def fill_disk_for(monkeypatch, name):
    commit = Draft.commit

    def commit_unless_full(draft):
        if draft._target.name == name:
            raise OSError(errno.ENOSPC, "No space left on device")
        commit(draft)

    monkeypatch.setattr(Draft, "commit", commit_unless_full)


@pytest.mark.parametrize("lost", ["page.html", "page-comparison.cert.gz"])
def test_each_file_fails_alone_and_the_answer_is_kept(monkeypatch, tmp_path, lost):
    monkeypatch.setattr(certificates, "MOST_EMBEDDED_BYTES", 0)
    fill_disk_for(monkeypatch, lost)
    with pytest.raises(OutputError, match=lost) as raised:
        quick("needles:3", tmp_path / "page.html", goal="guess")
    result = raised.value.result
    assert result.comparison.depth.upper == 3
    assert f'href="./{lost}"' not in result.html
    files = {"page.html", "page-comparison.cert.gz", "page-dimensions.cert.gz"}
    assert {path.name for path in tmp_path.iterdir()} == files - {lost}


def test_the_drafts_of_a_killed_run_are_cleared(tmp_path):
    """Even that of a certificate which, this time, is small enough to embed."""
    for name in ("page.html", "page-comparison.cert.gz"):
        (tmp_path / f".{name}.0123abcd.part").write_text("half")
    quick("needles:3", tmp_path / "page.html", goal="guess")
    assert [path.name for path in tmp_path.iterdir()] == ["page.html"]


def test_without_a_page_a_large_certificate_is_left_out(monkeypatch):
    monkeypatch.setattr(certificates, "MOST_EMBEDDED_BYTES", 0)
    result = quick("needles:3", goal="guess")
    assert "too large to embed" in result.left_out["certificates"]
    assert result.comparison is not None


def test_a_large_table_and_a_deep_tree_stay_small():
    result = quick("needles:400", goal="guess", time_limit=1)
    assert "data:image/png" in result.html and "not shown" in result.html
    assert len(re.sub('href="data:[^"]*"', "", result.html)) < 10**6


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("-o", "page.pdf"), ".html"),
        (("-o", "missing/page.html"), "cannot write"),
        (("-o", "page.html", "--truth", "nobody"), "nobody"),
        (("-o", "page.html", "--sigma2", "0"), "--sigma2"),
        (("-o", "page.html", "--runs", "0"), "--runs"),
        (("-o", "page.html", "--time-limit", "-1"), "time limit"),
    ],
)
def test_bad_usage_is_refused_and_leaves_no_file(cli, monkeypatch, tmp_path, arguments, cause):
    monkeypatch.chdir(tmp_path)
    result = cli("report", "staircase", *arguments)
    assert result.code == 2 and cause in result.err and not list(tmp_path.iterdir())
