"""`fhlib hallucinate`: sharpen the faces in a batch of photos."""

import argparse
from pathlib import Path


def add_commands(commands: argparse._SubParsersAction) -> None:
    """Describe the command's arguments."""
    parser = commands.add_parser(
        "hallucinate",
        help="find and enlarge the faces in photos",
        description="Find the faces in photos, and enlarge them. A sharp face is first reduced to "
        "20 pixels, as a test. The eyes and mouths that were found go to a table in DIR, which "
        "you can correct and pass as --landmarks. No file is ever replaced.",
    )
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="photos or folders")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="for the results")
    parser.add_argument("--sheet", action="store_true", help="also picture each before and after")
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--landmarks", type=Path, metavar="TABLE", help="use these eyes and mouths, from a CSV file"
    )
    where.add_argument(
        "--aligned",
        action="store_true",
        help="the photos are crops with the eyes level at 26%% of the height, the mouth at 77%%",
    )
    parser.add_argument(
        "--method",
        help="such as lcr, in place of the default; frontalizer also turns the head, which "
        "invents a view",
    )
    parser.add_argument("--faces", default="orl", help="training set or folder; default: orl")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    """Save a PNG for each face. A bad photo gets a line and exit status 1; the rest go on."""
    from fhlib.cli.batch import Batch  # here, so that --help and other commands need not wait

    return Batch(args).run()
