"""Every method by name. One more entry here offers it in tables, sweeps and explorers."""

from fhlib.methods.base import Hallucinator
from fhlib.methods.beyond.detail_regression import DetailRegression
from fhlib.methods.beyond.frontalizer import Frontalizer
from fhlib.methods.beyond.residual_net import ResidualNet
from fhlib.methods.controls import Bicubic, Blend, MeanFace
from fhlib.methods.n2sopr import N2SOPR
from fhlib.methods.rivals.asds import ASDS
from fhlib.methods.rivals.eigentransform import Eigentransform
from fhlib.methods.rivals.lcr import LSR, LcR
from fhlib.methods.rivals.ne import NE
from fhlib.methods.rivals.slps import SLPS
from fhlib.methods.rivals.sr import SR
from fhlib.methods.rivals.srcnn import SRCNN
from fhlib.methods.rivals.ssr import SSR
from fhlib.methods.rivals.tlcr import TLcR, TLcRRL
from fhlib.methods.svu_hog import SVUHOG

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
    "residual-net": ResidualNet,
}
