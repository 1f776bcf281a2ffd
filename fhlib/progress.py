"""Progress bars that suit both a terminal and a notebook."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

#: Work that ends sooner than this shows no bar.
PATIENCE_SECONDS = 1.0


def progress(items: Iterable | None = None, *, description: str, **options: Any) -> tqdm:
    """A tqdm bar over `items`, or one to `update` by hand up to `total`."""
    return tqdm(items, description, delay=PATIENCE_SECONDS, leave=False, file=sys.stderr, **options)
