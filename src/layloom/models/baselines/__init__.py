"""The networks that FlexDM's paper sets beside its own (sections 4.5, 4.7 and 4.8)."""
