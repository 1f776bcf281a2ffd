"""Rebuild the shipped network's weights from ORL: python -m tools.train_network [STEPS]."""

import sys

import numpy as np

import fhlib
from fhlib.methods.beyond.restorer import HEIGHT, SHIPPED_WEIGHTS, UNSEEN, train_restorer
from fhlib.weight_cache import save_weights

STEPS = 12_000


def main(steps: int = STEPS) -> None:
    faces = fhlib.load_faces("orl").without(UNSEEN).faces((2 * HEIGHT, 2 * HEIGHT))
    weights = train_restorer(faces, steps).weights
    save_weights({name: w.astype(np.float16) for name, w in weights.items()}, SHIPPED_WEIGHTS)
    print(f"wrote {SHIPPED_WEIGHTS}: {SHIPPED_WEIGHTS.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
