"""The judge of the renderer domain."""
