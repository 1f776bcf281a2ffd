"""Every method by name. One more line here offers it in tables, sweeps and explorers."""

from fhlib.methods.base import Hallucinator
from fhlib.methods.controls import Bicubic, Blend, MeanFace
from fhlib.methods.lcr import LSR, LcR

METHODS: dict[str, type[Hallucinator]] = {
    "bicubic": Bicubic,
    "mean-face": MeanFace,
    "blend": Blend,
    "lsr": LSR,
    "lcr": LcR,
}
