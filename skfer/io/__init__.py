"""The input gate: every frame, clip, face and flow that skfer reads passes through here."""

import lazy_loader

# The public names are listed in __init__.pyi, and are imported when first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
