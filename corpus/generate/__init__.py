"""Generates small PDFs with known content."""
