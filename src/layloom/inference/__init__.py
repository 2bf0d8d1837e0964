"""Model folders, and sampling from them without PyTorch."""
