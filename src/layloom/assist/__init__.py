"""The jobs: fill and tidy."""
