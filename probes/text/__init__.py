"""The judge of the text domain."""
