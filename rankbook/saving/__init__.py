"""Models to and from JSON files."""

from rankbook.saving.files import load, save

__all__ = ["load", "save"]
