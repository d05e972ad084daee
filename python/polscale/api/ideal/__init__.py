"""Speakers' positions over time: `polscale ideal`."""

import lazy_loader

# Opening a saved result should not load the code that fits one.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
