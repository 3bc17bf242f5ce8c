"""An internal domain: where each page draws text in a font that is not embedded, and numbers.

A glyph has four coordinates: x and y of two opposite corners, on a grid over the displayed page.
Glyphs are in drawing order. A page's answer is a list of two items:

1. The substituted glyphs: a list of coordinates for each unembedded font and writing direction.
2. The numbers: for each font, size and direction, the `characters` (digits, and points and commas
   before a digit), their `coordinates`, and whether the font `is_embedded`. The corners are the top
   left and the bottom right of the upright glyph.
"""

from pdfprobe.core.plugins.signing import sign_json_pages as sign

__all__ = ["GRID_SIZE", "NUMBER_BOX_EMS", "NUMBER_DESCENT_EMS", "sign"]

GRID_SIZE = 65_536
"""The page's width, and its height, in grid units."""
NUMBER_BOX_EMS = 0.9
"""The height of the box of a number's glyph."""
NUMBER_DESCENT_EMS = 0.1
"""How far such a box extends below the baseline."""
