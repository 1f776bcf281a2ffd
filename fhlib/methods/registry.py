"""Every method by name. One more entry here offers it in tables, sweeps and explorers."""

from fhlib.methods.asds import ASDS
from fhlib.methods.base import Hallucinator
from fhlib.methods.controls import Bicubic, Blend, MeanFace
from fhlib.methods.detail_regression import DetailRegression
from fhlib.methods.eigentransform import Eigentransform
from fhlib.methods.frontalizer import Frontalizer
from fhlib.methods.lcr import LSR, LcR
from fhlib.methods.n2sopr import N2SOPR
from fhlib.methods.ne import NE
from fhlib.methods.slps import SLPS
from fhlib.methods.sr import SR
from fhlib.methods.srcnn import SRCNN
from fhlib.methods.ssr import SSR
from fhlib.methods.svu_hog import SVUHOG
from fhlib.methods.tlcr import TLcR, TLcRRL

METHODS: dict[str, type[Hallucinator]] = {
    "bicubic": Bicubic,
    "mean-face": MeanFace,
    "blend": Blend,
    "eigentransform": Eigentransform,
    "lsr": LSR,
    "sr": SR,
    "lcr": LcR,
    "ssr": SSR,
    "ne": NE,
    "tlcr": TLcR,
    "tlcr-rl": TLcRRL,
    "srcnn": SRCNN,
    "asds": ASDS,
    "slps": SLPS,
    "n2sopr": N2SOPR,
    "svu-hog": SVUHOG,
    "frontalizer": Frontalizer,
    "detail-regression": DetailRegression,
}
