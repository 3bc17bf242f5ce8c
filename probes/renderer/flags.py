"""The ways in which a pixel can differ, as bits of one byte per pixel.

They are plain integers, because numpy widens a byte array that it combines with an enum member.
"""

MARK = 1
"""Ink, where the other side is uniform."""
HUE = 2
"""A colour that does not occur nearby on the other side."""
FILL = 4
"""Part of an area that has another colour on the other side."""
TINT = 8
"""Part of a light area that is white on the other side."""
SHAPE = 16
"""Part of a small shape that matches the other side's at no shift."""
SOLID = 32
"""Part of a dark area that is white on the other side."""
MISSING_INK = 64
"""Like `SHAPE`, where one side only has less ink than the other."""

ALL_FLAGS = (MARK, HUE, FILL, TINT, SHAPE, SOLID, MISSING_INK)
