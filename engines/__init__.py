"""The built-in adapters, and the resolution of engine specs to library versions and programs."""
