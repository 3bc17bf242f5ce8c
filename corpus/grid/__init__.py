"""The grid: generated PDFs that vary one feature per axis, and the analysis of their results."""
