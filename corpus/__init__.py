"""Input documents: discovery, ZIP containers, the built-in samples, the generator and the grid."""
