"""`fhlib hallucinate`: sharpen a batch of photos."""

import argparse
import sys
from pathlib import Path


def add_commands(commands: argparse._SubParsersAction) -> None:
    """Describe the command's arguments."""
    parser = commands.add_parser(
        "hallucinate",
        help="enlarge the faces in photos",
        description="Enlarge tiny faces. A sharp face is first reduced to 20 pixels, as a test.",
    )
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="photos or folders")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="for the results")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--landmarks", type=Path, metavar="TABLE", help="eyes and mouths, as CSV")
    where.add_argument(
        "--aligned",
        action="store_true",
        help="the photos are crops with the eyes level at 26%% of the height, the mouth at 77%%",
    )
    parser.add_argument(
        "--method",
        default="detail-regression",
        help="default: %(default)s; frontalizer also turns the head, which invents a view",
    )
    parser.add_argument("--faces", default="orl", help="training set or folder; default: orl")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    """Save a PNG for each photo. A bad one gets a line and exit status 1; the rest go on."""
    if args.landmarks is None and not args.aligned:
        raise ValueError(
            "an unaligned photo gives a plausible but wrong face; pass --landmarks TABLE, "
            "or --aligned if the photos are already cropped as the training faces are"
        )
    # Imported here, so that --help and the other commands do not wait for them.
    from fhlib.datasets.faceset import in_pixels
    from fhlib.datasets.landmarks import match_marks, read_landmarks
    from fhlib.datasets.load import load_faces
    from fhlib.imaging.reading import read_pixels
    from fhlib.portraits import Studio

    outputs = _outputs(args.inputs, args.out, args.landmarks)
    marks = {} if args.aligned else match_marks(read_landmarks(args.landmarks), outputs)
    studio = Studio(args.method, load_faces(args.faces))
    args.out.mkdir(parents=True, exist_ok=True)
    failures = 0
    for path, output in outputs.items():
        where = ""  # read_pixels names the file itself
        try:
            photo = read_pixels(path)
            where = f"{path}: "
            if not args.aligned and path not in marks:
                raise ValueError(f"no row of {args.landmarks} gives its landmarks")
            points = None if args.aligned else in_pixels(marks[path].points, photo.shape)
            portrait = studio.hallucinate(photo, points)
            print(f"{path} -> {portrait.save(output)}: {portrait.describe()}", flush=True)
        except ValueError as error:
            failures += 1
            print(f"fhlib: {where}{error}", file=sys.stderr)
    return 1 if failures else 0


def _outputs(inputs: list[Path], out: Path, table: Path | None) -> dict[Path, Path]:
    """Each photo, and the name of its result. A folder's layout is kept."""
    from fhlib.datasets.files import list_files

    outputs = {}
    for given in inputs:
        if not given.is_dir():
            outputs[given] = out / given.name
            continue
        files, skipped = list_files(given)
        holds_results = out.resolve() != given.resolve() and out.resolve().is_relative_to(
            given.resolve()
        )
        for path in files:
            if holds_results and path.resolve().is_relative_to(out.resolve()):
                skipped.append(f"{path}: an earlier result")
            elif table is None or path.resolve() != table.resolve():
                outputs[path] = out / path.relative_to(given)
        for line in skipped:
            print(f"fhlib: skipped {line}", file=sys.stderr)
    if not outputs:
        raise ValueError(f"no photos in {', '.join(map(str, inputs))}")
    return outputs
