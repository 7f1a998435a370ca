"""The bandit sections of the report, and plots under a user's Matplotlib settings."""

import io
from pickle import dumps, loads

import matplotlib
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.texmanager import TexManager

import hdsolve
from hdsolve.views.plots.allocations import allocation_figure

CLICKS = [["0.02", "0.01"], ["0.02", "0.03"]]
SHORT = {"horizon": 50, "runs": 2, "workers": 1}


@pytest.mark.thorough
@pytest.mark.parametrize(
    "new_figure",
    [
        lambda: hdsolve.simulate(CLICKS, "ucb", **SHORT).figure(),
        lambda: allocation_figure(hdsolve.allocations(CLICKS)),
        lambda: hdsolve.compare(CLICKS).figure(),
    ],
)
def test_plots_never_call_latex(new_figure, monkeypatch):
    monkeypatch.setattr(TexManager, "make_dvi", lambda *_: pytest.fail("LaTeX was called"))
    with matplotlib.rc_context({"text.usetex": True}):
        figure = loads(dumps(new_figure()))
        FigureCanvasAgg(figure).draw()
        picture = io.BytesIO()
        new_figure().savefig(picture, format="svg", bbox_inches="tight")
        assert matplotlib.rcParams["text.usetex"]
    assert b"<svg" in picture.getvalue()


@pytest.mark.thorough
def test_the_report_uses_the_noise_in_question():
    page = hdsolve.report(CLICKS, noise="bernoulli", **SHORT)
    assert page.regret.c == page.allocations["f1"].c < 2
    assert "seen through Bernoulli noise" in page.html
    assert "c ≈ 1.08476" in page.html
    assert "only for large n" in page.html
    counts = hdsolve.report(CLICKS, noise="poisson", **SHORT)
    assert (counts.allocations.noise, counts.regret) == ("poisson", None)
    assert "cannot be simulated" in counts.left_out["regret"]


@pytest.mark.thorough
def test_the_report_takes_ties_and_every_row():
    table = hdsolve.family("linear:2")
    assert "--ties first" in hdsolve.report(table, **SHORT).html
    page = hdsolve.report(table, ties="first", truth="all", **SHORT)
    assert "crop" in page.regret.policies
    assert "Theorem 11" in page.html


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"noise": "cauchy"}, "choose one of"),
        ({"noise": "bernoulli"}, "means from 0 to 1"),
        ({"ties": "last"}, "choose one of"),
        ({"truth": [1, 2, 3]}, "length is 3"),
    ],
)
def test_the_report_refuses_a_bad_option_before_it_solves(options, message):
    with pytest.raises(hdsolve.InputError, match=message):
        hdsolve.report([[0, 2], [1, 0]], **options)
