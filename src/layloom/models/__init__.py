"""Networks. Everything here needs PyTorch."""
