"""The two papers: `n2sopr.py` and `svu_hog.py`. `registry.py` names every method."""
