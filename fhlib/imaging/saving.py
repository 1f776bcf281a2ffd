"""Save what was made from a photo: labelled as invented, and never over another file."""

import io
import itertools
from pathlib import Path

from PIL import Image, PngImagePlugin

from fhlib.storage import written_whole

NOTICE = "Hallucinated by fhlib: a guess, not evidence of identity."


def as_png(image: Image.Image) -> bytes:
    """A PNG file whose comment is the notice."""
    text, file = PngImagePlugin.PngInfo(), io.BytesIO()
    text.add_text("Comment", NOTICE)
    image.save(file, "PNG", pnginfo=text)
    return file.getvalue()


def is_own_result(path: Path) -> bool:
    """Whether the file was made by `as_png`. One that cannot be read was not."""
    try:
        with path.open("rb") as file:
            return NOTICE.encode() in file.read(1000)
    except OSError:
        return False


def save_as_new(path: Path, content: bytes) -> Path:
    """Write to `path`, or to a numbered name if something else is there. Returns the name."""
    path.parent.mkdir(parents=True, exist_ok=True)
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    free = next(
        name
        for name in itertools.chain([path], numbered)
        if not name.exists() or (name.is_file() and name.read_bytes() == content)
    )
    if not free.exists():
        with written_whole(free) as scratch:
            scratch.write_bytes(content)
    return free
