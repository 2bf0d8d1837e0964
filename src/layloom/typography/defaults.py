"""The families that come with Layloom, and which of them stands in for a font that is missing."""

import re
from functools import cache
from importlib import import_module

from layloom.typography.faces import Face, faces_under

DEFAULT_SANS = "Roboto"
DEFAULT_FAMILIES = (
    *(DEFAULT_SANS, "Montserrat", "Raleway", "Josefin Sans", "Oswald", "Bebas Neue"),
    *("Libre Baskerville", "Playfair Display", "Abril Fatface", "Great Vibes"),
)
GENERIC_FAMILIES = {
    "sansserif": DEFAULT_SANS,
    "systemui": DEFAULT_SANS,
    "serif": "Libre Baskerville",
    "cursive": "Great Vibes",
    "fantasy": "Abril Fatface",
}

# Free families drawn to the same widths, so that lines break where they did. Used when they are installed.
_SAME_WIDTHS = {
    "arial|helvetica": ("Liberation Sans", "Arimo"),
    "^times": ("Liberation Serif", "Tinos"),
    "courier": ("Liberation Mono", "Cousine"),
    "calibri": ("Carlito",),
    "cambria": ("Caladea",),
    "georgia": ("Gelasio",),
}
_MONOSPACED = ("Liberation Mono", "DejaVu Sans Mono", "Menlo", "Consolas", "Montserrat")

# A missing font is known only by its name. The first pattern found in it, lower-case and unspaced, decides.
_LIKENESS = {
    "mono(?!ton|type)|code|courier|consol|menlo|monaco": _MONOSPACED,
    "bebas|amatic|staatliches|bangers|leaguegothic|teko|sixcaps": ("Bebas Neue",),
    "condensed|narrow|compressed|anton|fjalla|impact|yanone|pathway|dosis|economica|khand": ("Oswald",),
    "script|brush|hand|callig|vibes|caveat|pacifico|parisienne|yellowtail|sacramento|allura|satisfy|lobster|cookie"
    "|tangerine|courgette|damion|zapfino|chancery|corsiva": ("Great Vibes",),
    "fatface|ultra$|alfaslab|chonburi|gravitas|yeseva|cooper": ("Abril Fatface",),
    "josefin|poiret|futura": ("Josefin Sans",),
    "gotham|proxima|comfortaa|prompt|verdana|centurygothic|rubikone|rammetto|archivoblack": ("Montserrat",),
    "quicksand|avenir|poppins": ("Raleway",),
    "sans|gothic|grotes": (DEFAULT_SANS,),
    "baskerville|merriweather|bookman|inknut|arvo|rockwell|graduate": ("Libre Baskerville",),
    # Most serifs are narrower than Libre Baskerville, and a wide substitute makes text overflow.
    "serif|slab|times|georgia|garamond|cambria|palatino|antiqua|bodoni|didot|caslon|minion|cormorant|crimson|spectral"
    "|playfair|lora|cinzel|prata|arapey|podkova|kreon|ruhl|gelasio|oranienbaum|vollkorn|alegreya|cardo|bitter|domine"
    "|oldstandard|vidaloka|trykker|viaoda|constantia|century|mincho|song|ming": ("Playfair Display",),
}

# The usual width of English text in fonts that decks use, beside Roboto's. See benchmarks/pptx_text.py.
_WIDTHS = {
    "^calibri": 0.91,
    "^(arial|helvetica)(mt|neue)?$": 1.0,
    "^times": 0.9,
    "^segoeui(semi)?light": 0.96,
    "^segoeuisemibold": 1.03,
    "^segoeui$": 1.0,
    "^corbel": 0.97,
    "^gillsans(mt)?$": 0.93,
    "^(open|noto)sans$": 1.1,
    "yahei|微软雅黑": 1.13,
    "^consolas": 1.25,
    "^courier|^lucidaconsole|^menlo|^monaco": 1.37,
}
SAMPLE = "The quick results show that our new design is simple to use, and it can scale"

# Families that are much narrower than their stand-in.
_NARROW = "garamond|cormorant|crimson|times|calibri|oranienbaum|viaoda|caslon|minion|poiret|amatic|tangerine"


@cache
def default_faces(family: str) -> tuple[Face, ...]:
    package = import_module("fontpkg_" + family.lower().replace(" ", "_"))
    return tuple(faces_under(package.ROOT))


def leeway(name: str) -> float:
    """How much narrower than its substitute a missing font may well be, as a share."""
    return 0.15 if re.search(_NARROW, name.casefold()) else 0.03


def has_same_widths(key: str, stand_in: str) -> bool:
    is_variant = re.search("black|narrow|condensed|rounded", key)
    return not is_variant and any(stand_in in own and re.search(pattern, key) for pattern, own in _SAME_WIDTHS.items())


def usual_width(key: str) -> float | None:
    """How wide the missing font with this lookup key sets text, if that is known."""
    return next((width for pattern, width in _WIDTHS.items() if re.search(pattern, key)), None)


def stand_ins(key: str) -> list[str]:
    """Families like the one with this lookup key, best first. The last always comes with Layloom."""
    tables = (_SAME_WIDTHS, _LIKENESS)
    found = [families for table in tables for pattern, families in table.items() if re.search(pattern, key)]
    return [*(family for families in found for family in families), DEFAULT_SANS]
