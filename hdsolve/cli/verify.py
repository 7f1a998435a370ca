"""hdsolve verify"""

import argparse
import json

from hdsolve.certificates.checker import MAX_BYTES, CertificateError, WrongProofError
from hdsolve.cli import console, options
from hdsolve.cli.table_options import add_table, load_table
from hdsolve.views.text.terminal import printable

EXAMPLE = "hdsolve verify faults.cert --table instances/faults.csv"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "certificate", type=options.InputPath, metavar="CERT", help="a certificate, gzipped or not"
    )
    add_table(parser, label=True, option=True)
    parser.add_argument("--goal", choices=("max", "guess", "identify"), help="read --table as for this goal")
    text = f"the most that a certificate may unpack to (default: {MAX_BYTES})"
    parser.add_argument("--max-bytes", type=int, default=MAX_BYTES, metavar="N", help=text)
    options.add_workers(parser)
    options.add_output(parser)


def run(args: argparse.Namespace) -> int:
    from hdsolve.api.verify import verify

    table = None if args.table is None else load_table(args)
    try:
        claims = verify(args.certificate, table=table, workers=args.workers, max_bytes=args.max_bytes)
    except CertificateError as error:
        if args.json:
            print(json.dumps({"valid": False, "reason": str(error)}))
        console.complain(f"{args.certificate} is not valid: {error}")
        return console.WRONG_PROOF if isinstance(error, WrongProofError) else console.BAD_INPUT
    if args.json:
        print(json.dumps({"valid": True, "claims": claims}))
    else:
        print(
            "Valid. It proves, of "
            + ("the table that it holds:" if table is None else f"{printable(args.table)}:")
        )
        for claim in claims:
            print(" ", printable(claim["statement"]))
    return console.ANSWERED
