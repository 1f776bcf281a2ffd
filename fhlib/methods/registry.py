"""Every method by name. One more entry here offers it in tables, sweeps and explorers."""

from fhlib.methods.base import Hallucinator
from fhlib.methods.controls import Bicubic, Blend, MeanFace
from fhlib.methods.lcr import LSR, LcR
from fhlib.methods.n2sopr import N2SOPR
from fhlib.methods.sr import SR
from fhlib.methods.srcnn import SRCNN
from fhlib.methods.ssr import SSR

METHODS: dict[str, type[Hallucinator]] = {
    "bicubic": Bicubic,
    "mean-face": MeanFace,
    "blend": Blend,
    "lsr": LSR,
    "sr": SR,
    "lcr": LcR,
    "ssr": SSR,
    "srcnn": SRCNN,
    "n2sopr": N2SOPR,
}
