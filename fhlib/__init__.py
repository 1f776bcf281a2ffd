"""Face hallucination: a sharp face from a tiny one, with a training set.

The public names are listed in `__init__.pyi`. Each loads on first use, so importing is instant.
"""

import lazy_loader

import fhlib.fingerprint  # noqa: F401  (it must see the source before any of it is loaded)

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
