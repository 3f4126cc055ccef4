"""Statistical models of ranking data: a book that you can import."""

__version__ = "0.1.0"

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported at its first use, so a script loads only what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
