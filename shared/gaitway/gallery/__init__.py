"""A gallery in memory, which recognises as the server does but needs none."""

from gaitway.gallery.gallery import Gallery
from gaitway.gallery.measuring import Reader, Recording, measure_file, measure_files

__all__ = ["Gallery", "Reader", "Recording", "measure_file", "measure_files"]
