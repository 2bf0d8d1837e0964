"""Lay a finished poster or slide out again, by moving its own groups. `drafts.recomposed` is the top."""
