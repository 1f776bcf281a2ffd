"""Run both papers' experiments and ours, and rewrite the text that quotes them.

Usage: python -m tools.make_results [--sets orl london yaleb] [--only EXPERIMENT ...]

Each set's figures are kept in docs/results/SET.csv, and the text is made from those files alone.
So a set that is not on this machine keeps its figures. A run that is stopped resumes where it was.
"""

import argparse
import time
from pathlib import Path

import nbformat
import pandas as pd

import fhlib
from fhlib.datasets.load import data_folder
from fhlib.experiments.export import to_csv
from fhlib.storage import written_whole
from tools.results.figures import SETS, Figures, read_figures
from tools.results.page import PAGES, london_ablation
from tools.results.plan import EXPERIMENTS, measure

DOCS = Path(__file__).parents[1] / "docs"
LESSON = DOCS.parent / "notebooks" / "09_beyond_the_papers.ipynb"


def update(name: str, experiments: list[str], folder: Path) -> None:
    """Measure one set, and replace those experiments' rows in its file."""
    path = folder / f"{name}.csv"
    # Looking first keeps `load_faces` from starting a download that nobody asked for.
    if name != "orl" and not (data_folder() / name).is_dir():
        print(f"{name}: not in {data_folder()}, so its figures stay as they are; see docs/data.md")
        return
    faces = fhlib.load_faces(name)
    for experiment in experiments:
        if name in EXPERIMENTS[experiment].sets:
            start = time.perf_counter()
            kept = dict(list(read_figures(path).groupby("experiment"))) if path.exists() else {}
            kept[experiment] = measure(experiment, faces)
            to_csv(pd.concat([kept[each] for each in EXPERIMENTS if each in kept]), path)
            print(f"{name}, {experiment}: {time.perf_counter() - start:.0f} s", flush=True)


def main(arguments: list[str] | None = None, docs: Path = DOCS, lesson: Path = LESSON) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sets", nargs="*", choices=SETS, default=list(SETS))
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))
    options = parser.parse_args(arguments)
    for name in options.sets:
        update(name, options.only, docs / "results")
    figures, notebook = Figures(docs / "results"), nbformat.read(lesson, as_version=4)
    for cell in notebook.cells:
        if "london-ablation" in cell.metadata.get("tags", ()):
            cell.source = london_ablation(figures)
    texts = {docs / name: page(figures) for name, page in PAGES.items()}
    for path, text in (texts | {lesson: nbformat.writes(notebook) + "\n"}).items():
        with written_whole(path) as scratch:
            scratch.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
