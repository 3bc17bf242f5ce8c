"""The parts of `reduce`. An engine only reads the PDF; the cutting is done on plain values."""
