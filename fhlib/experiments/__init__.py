"""Protocols, scores, sweeps and recognition."""
