"""One training loop, and its recipes. Everything here needs the `train` extra."""
