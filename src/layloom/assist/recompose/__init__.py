"""Lay a finished poster or slide out again, by moving its own groups. `drafts.Recomposer` is the top."""
