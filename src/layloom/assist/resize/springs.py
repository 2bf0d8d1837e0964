"""Sharing a length among things that can each give or take so much."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Spring(NamedTuple):
    least: float
    natural: float
    most: float = math.inf
    weight: float = 0.0  # Its claim on spare room.

    def nearest(self, length: float) -> float:
        return max(min(length, self.most), self.least)


def fixed(length: float) -> Spring:
    return Spring(length, length, length)


def in_series(springs: Iterable[Spring]) -> Spring:
    return Spring(*map(sum, zip(*springs, strict=True)))


def side_by_side(springs: Iterable[Spring]) -> Spring:
    return Spring(*map(max, zip(*springs, strict=True)))


def share(springs: Sequence[Spring], total: float) -> list[float]:
    """Short of room, all shrink by one factor as far as each can. Spare room goes by weight, and some may be left."""
    lengths = [spring.natural for spring in springs]
    spare = total - sum(lengths)
    rates = [spring.weight if spare > 0 else spring.natural for spring in springs]
    limits = [(spring.most if spare > 0 else spring.least) - spring.natural for spring in springs]
    order = sorted((k for k, rate in enumerate(rates) if rate > 0), key=lambda k: abs(limits[k]) / rates[k])
    rest = sum(rates[k] for k in order)
    for k in order:
        step = min(spare * rates[k] / max(rest, rates[k]), limits[k], key=abs)
        lengths[k] += step
        spare, rest = spare - step, rest - rates[k]
    return lengths
