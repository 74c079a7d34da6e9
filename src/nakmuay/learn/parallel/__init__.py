"""Several runs, or one run, over many cores and machines."""
