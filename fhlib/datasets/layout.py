"""Who is in each photo, when only the subfolders tell. A layout with two readings is refused."""

import os
import re
from collections import Counter
from pathlib import Path

from fhlib.datasets.people import CHOICES, person_key

#: Folders that sort photos by their use. Taken for people, they would mix the real ones.
USES = {"train", "training", "test", "testing", "validation", "gallery", "probe", "probes"}
USES |= {"results", "result", "output", "outputs", "favourites", "favorites", "thumbnails"}
#: These may also be someone's name or initials, unless every folder is named so.
PERHAPS_USES = {"val", "valid", "dev", "lr", "hr", "sr", "gt", "lq", "hq", "low", "high"}
COPY = re.compile(r"( -)? copy( \(?\d+\)?)?$|^copy of ")


def people_by_folder(photos: list[Path]) -> dict[Path, str]:
    """Each photo's person: the first folder below any that wrap them all."""
    paths = photos
    while True:
        root = Path(os.path.commonpath([path.parent for path in paths]))
        nested = {path: path.relative_to(root).parts for path in paths if path.parent != root}
        if len({parts[0] for parts in nested.values()}) > 1:
            break
        if not nested:
            raise flat_folder_error(root)
        paths = list(nested)  # only stray photos lay beside the one wrapping folder
    _check_levels(root, list(nested.values()))
    _check_names(root, list(nested.values()))
    return {path: parts[0] for path, parts in nested.items()}


def flat_folder_error(folder: Path) -> ValueError:
    """The refusal of photos with nothing to tell their people apart."""
    return ValueError(
        f"the photos are all in {folder}, and nobody may be both trained and tested on. Put each "
        f"person's in a subfolder of their own, or tell load_faces who is who: {CHOICES}"
    )


def _check_levels(root: Path, photos: list[tuple[str, ...]]) -> None:
    """In train/ann, train/bob, test/ann, ..., the wrong level would leak test subjects."""
    inner: dict[str, set[str]] = {parts[0]: set() for parts in photos}
    for outer, *rest in photos:
        if len(rest) > 1:
            inner[outer].add(person_key(rest[0]))
    # Albums inside a few people's folders are harmless, and so is one raw/ inside everyone's.
    divided = sum(bool(names) for names in inner.values())
    is_grouped = 2 * divided >= len(inner) and any(len(names) > 1 for names in inner.values())
    places = Counter(name for outer in inner for name in {person_key(outer), *inner[outer]})
    inner_names = set().union(*inner.values())
    recurring = {name for name in inner_names if places[name] > 1}
    if len(inner_names) == 1:
        recurring &= set(map(person_key, inner))
    if is_grouped or recurring:
        deep = [parts for parts in photos if len(parts) > 2]
        example = next((parts for parts in deep if person_key(parts[1]) in recurring), deep[0])
        raise ValueError(
            f"{root} has two levels of subfolders, as in {'/'.join(example)}, and either could be "
            "the people. Put each person's photos directly in one subfolder, or pass "
            'people="^([^/]+)/" for the outer level or people="([^/]+)/[^/]+$" for the inner'
        )


def _check_names(root: Path, photos: list[tuple[str, ...]]) -> None:
    examples = {parts[0]: "/".join(parts) for parts in reversed(photos)}
    seen: dict[str, str] = {}
    for name, example in sorted(examples.items()):
        if (other := seen.setdefault(COPY.sub("", person_key(name)), example)) != example:
            raise ValueError(
                f"{other} and {example} are in folders that seem to be one person's, in {root}; "
                "merge the two folders, or rename one if they are different people"
            )
    is_all_uses = seen.keys() <= USES | PERHAPS_USES
    if uses := [example for key, example in seen.items() if is_all_uses or key in USES]:
        raise ValueError(
            f"in {root}, the folder of {' and of '.join(uses)} is not named like a person. Move it "
            "out or rename it, or pass people=. For folders of LR and HR faces, use paired_task"
        )
