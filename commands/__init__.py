"""One module or package per command. `batch.py` runs, aggregates and archives for all of them."""
