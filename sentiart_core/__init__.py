"""Narrative emotion arcs.

import sentiart_core as sentiart

arc = sentiart.compute_arc(sentiart.read_book("novel.epub"))
sentiart.arc_figure(arc).show()
"""

import lazy_loader

__version__ = "0.2.0"

# Each name in __init__.pyi is imported on first use, so that the command line starts quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
