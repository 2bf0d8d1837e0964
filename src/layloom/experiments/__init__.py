"""FlexDM's tables: what each one trains, and running them."""
