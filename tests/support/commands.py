"""A quick run of each command that writes a file. The file's name comes last."""

WRITERS = {
    "hd": ["hd", "needles:3", "--certificate", "out.cert"],
    "tree": ["tree", "mastermind:2,2", "--certificate", "out.cert"],
    "compare": ["compare", "needles:3", "--certificate", "out.cert"],
    "dims": ["dims", "needles:3", "--certificate", "out.cert"],
    "allocate": ["allocate", "staircase", "--certificate", "out.cert"],
    "simulate": [
        "simulate",
        "staircase",
        "--horizon",
        "50",
        "--runs",
        "2",
        "--policy",
        "ucb",
        "-o",
        "out.csv",
    ],
    "report": ["report", "needles:3", "--goal", "guess", "-o", "out.html"],
    "export": ["export", "needles:3", "--k", "1", "-o", "out.lp"],
    "make": ["make", "needles:3", "-o", "out.csv"],
}
