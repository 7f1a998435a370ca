"""`hdsolve predict`: what a saved tree finds for each row of a file."""

import argparse
import json
import logging

from hdsolve.cli import console, options
from hdsolve.cli.table_options import add_dialect, add_max_cells

EXAMPLE = "hdsolve predict tree.json new-rows.csv -o found.csv"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = "a tree saved by `hdsolve tree -o FILE.json`"
    parser.add_argument("tree", type=options.InputPath, metavar="TREE", help=text)
    text = "the new rows: a file (CSV, .xlsx, .npy, .json, .arff), - for standard input, or a family"
    parser.add_argument("data", type=options.InputPath, metavar="DATA", help=text)
    text = "write the findings to a .csv or .json file instead of listing them"
    parser.add_argument("-o", "--output", type=options.OutputPath, metavar="FILE", help=text)
    group = parser.add_argument_group("reading the data")
    add_dialect(group)
    add = group.add_argument
    add("--no-header", dest="header", action="store_const", const=False, help="the first line is a row too")
    add("--columns", nargs="+", metavar="NAME", help="the names of all columns of a file with no header")
    add(
        "--names",
        metavar="COLUMN",
        help="the column that names the rows (default: the table's, if it is there)",
    )
    add("--transpose", action="store_true", help="the file has one line for each query")
    add("--blank", metavar="VALUE", help="what an empty cell means (default: it is missing)")
    add("--unknown", action="append", metavar="TEXT", help="such a cell is missing (repeatable)")
    add("--either", metavar="SEP", help="what parts the possible responses of a cell such as red/white")
    add(
        "--round", type=int, metavar="DIGITS", help="round numbers to this many decimals, as the table's were"
    )
    add_max_cells(group)
    options.add_output(parser)


def run(args: argparse.Namespace) -> int:
    from hdsolve.api.predict import READING_KEYWORDS
    from hdsolve.api.querytree import load_tree
    from hdsolve.views.exports.predictions import predictions_form
    from hdsolve.views.text.predictions import describe_predictions, tally

    if args.output is not None:
        predictions_form(args.output)  # A wrong suffix is refused before the work.
    reading = {keyword: getattr(args, keyword) for keyword in READING_KEYWORDS}
    predictions = load_tree(args.tree).predict(str(args.data), columns=args.columns, **reading)
    if args.output is not None:
        predictions.save(args.output)
        logging.getLogger("hdsolve").info("Wrote %s: %s.", args.output, tally(predictions))
    if args.json:
        console.say(json.dumps(predictions.to_json()))
    elif args.output is None:
        console.say(describe_predictions(predictions))
    return console.ANSWERED
