"""hdsolve verify"""

import argparse
import json

from hdsolve.certificates.checker import MAX_BYTES, CertificateError, WrongProofError
from hdsolve.cli import console, options
from hdsolve.cli.run_options import add_run_options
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
    add_run_options(parser, "workers")
    options.add_output(parser)


def run(args: argparse.Namespace) -> int:
    from hdsolve.api.verify import verify

    table = None if args.table is None else load_table(args)
    try:
        claims = verify(args.certificate, table=table, workers=args.workers, max_bytes=args.max_bytes)
    except CertificateError as error:
        console.complain(f"{args.certificate} is not valid: {error}")
        if args.json:
            console.say(json.dumps({"valid": False, "reason": str(error)}))
        return console.WRONG_PROOF if isinstance(error, WrongProofError) else console.BAD_INPUT
    if args.json:
        console.say(json.dumps({"valid": True, "claims": claims}))
        return console.ANSWERED
    subject = "the table that it holds" if table is None else printable(args.table)
    console.say(f"Valid. It proves, of {subject}:")
    for claim in claims:
        console.say(f"  {printable(claim['statement'])}")
    return console.ANSWERED
