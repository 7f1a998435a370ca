"""`hdsolve make`: write a family's table, or list the families."""

import argparse
import json
import logging
import sys

from hdsolve.cli import console
from hdsolve.cli.options import InputPath, OutputPath, add_output
from hdsolve.cli.streams import writing_output
from hdsolve.cli.table_options import add_max_cells
from hdsolve.model.errors import InputError
from hdsolve.runtime.files import atomic_write

EXAMPLE = "hdsolve make mastermind:3,4 -o mastermind.csv"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = "a name and its parameters, such as needles:8; leave it out to list the families"
    parser.add_argument("family", nargs="?", type=InputPath, metavar="FAMILY", help=text)
    text = "a .csv, .tsv, .xlsx, .npy or .json file (default: CSV on standard output)"
    parser.add_argument("-o", "--output", type=OutputPath, metavar="FILE", help=text)
    parser.add_argument("--encoding", metavar="NAME", help="of word lists (default: UTF-8 or UTF-16)")
    add_max_cells(parser)
    add_output(parser)


def run(args: argparse.Namespace) -> int:
    from hdsolve.api.tables import family
    from hdsolve.formats.writing import write_delimited, writer_for

    if args.family is None:
        if args.output is not None:
            raise InputError(f"name the family to write to {args.output}; `hdsolve make` alone lists them")
        _list_families(args.json)
    elif args.output in (None, "-"):
        if args.json:
            raise InputError("--json and the table cannot share standard output; add -o FILE")
        table = family(args.family, max_cells=args.max_cells, encoding=args.encoding)
        with writing_output():
            write_delimited(table, sys.stdout.buffer)
    else:
        write = writer_for(args.output)
        with atomic_write(args.output) as stream:
            table = family(args.family, max_cells=args.max_cells, encoding=args.encoding)
            write(table, stream)
        logging.getLogger("hdsolve").info("Wrote %s to %s.", table._size(), args.output)
        if args.json:
            console.say(json.dumps({"rows": table.shape[0], "queries": table.shape[1], "file": args.output}))
    return console.ANSWERED


def _list_families(as_json: bool) -> None:
    from hdsolve.families.registry import FAMILIES

    families = sorted(FAMILIES.values(), key=lambda each: each.name)
    if as_json:
        keys = ("name", "usage", "example", "summary", "aliases")
        console.say(
            json.dumps({"families": [{key: getattr(each, key) for key in keys} for each in families]})
        )
        return
    for each in families:
        also = f" (also {', '.join(each.aliases)})" if each.aliases else ""
        console.say(f"{each.usage}{also}\n    {each.summary}")
    console.say(f"\nA family stands wherever a table does. To write one:\n    {EXAMPLE}")
