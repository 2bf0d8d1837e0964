"""Find fonts; measure, break and fit text."""

from layloom.typography.book import FontBook, Match, font_book
from layloom.typography.defaults import DEFAULT_SANS, leeway
from layloom.typography.faces import Font
from layloom.typography.setting import Line, ink, set_lines
from layloom.typography.wrapping import TextBlock, fit_size, font_of, longest_word, measure, text_size

__all__ = [
    "DEFAULT_SANS",
    "Font",
    "FontBook",
    "Line",
    "Match",
    "TextBlock",
    "fit_size",
    "font_book",
    "font_of",
    "ink",
    "leeway",
    "longest_word",
    "measure",
    "set_lines",
    "text_size",
]
