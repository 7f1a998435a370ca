"""The dimensions of a real 0/1 table, and the size of a large report."""

import re
from collections.abc import Iterator

from benchmarks.harness import Figure, Setting, at_most, case, equals, hdsolve


@case("dims-zoo")
def zoo_dimensions(setting: Setting) -> Iterator[Figure]:
    table = (setting.data("uci/zoo.csv"), "--drop", "legs", "--drop", "class_type")
    for goal in ("max", "guess"):
        certificate = setting.scratch / "dims.cert"
        result = hdsolve("dims", *table, "--goal", goal, "--certificate", certificate, "--json").json
        closed = sum(bound["status"] == "optimal" for bound in result["dimensions"].values())
        yield equals(f"dims on zoo's 0/1 columns, goal {goal}: dimensions closed", closed, 6)
        yield at_most(f"dims on zoo's 0/1 columns, goal {goal}", result["seconds"], 60)
        claims = hdsolve("verify", certificate, "--json").json["claims"]
        yield equals(f"dims on zoo's 0/1 columns, goal {goal}: claims verified", len(claims), 4)


@case("report-mastermind")
def mastermind_report(setting: Setting) -> Iterator[Figure]:
    path = setting.scratch / "mastermind.html"
    process = hdsolve("report", "mastermind:4,6", "-o", path, "--json")
    bare = re.sub(rb'href="data:[^"]*"', b"", path.read_bytes())
    yield at_most("report on MM(4,6): the page without its certificates", len(bare) / 1e6, 5, "MB")
    yield at_most("report on MM(4,6): the whole command, at a limit of 60 s", process.seconds, 66)
