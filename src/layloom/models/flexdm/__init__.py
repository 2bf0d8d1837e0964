"""FlexDM (Inoue et al. 2023)."""

from layloom.models.flexdm.network import FlexDM

__all__ = ["FlexDM"]
