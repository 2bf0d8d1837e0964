"""What a person should be told about how their deck was read."""

from collections.abc import Iterator, Sequence

from layloom.document import Page
from layloom.document.page import MAX_ELEMENTS
from layloom.formats.pptx.deck import Deck
from layloom.typography import FontBook


def notes_on(deck: Deck, pages: Sequence[Page], fonts: FontBook) -> Iterator[str]:
    elements = [element for page in pages for element in page.elements]
    lines = [line for element in elements if element.text_frame for line in element.text_frame.lines]
    named = [*(element.font for element in elements), *(run.font for line in lines for run in line.runs)]
    matches = {name: fonts.resolve(name) for name in dict.fromkeys(named) if name}
    if missing := [f"{name} as {match.family}" for name, match in matches.items() if match.substituted]:
        yield f"fonts that are not at hand keep their names, and are measured as others: {', '.join(missing)}"
    if count := sum(element.type == "figure" for element in elements):
        yield f"charts, SmartArt, equations and embedded objects ({count}) move and scale as boxes"
    if len({slide.master.theme.brand for slide in deck.slides}) > 1:
        yield "its slides use several themes; restyling takes the colours and fonts of the commonest"
    for place, page in enumerate(pages, 1):
        if len(page.elements) == MAX_ELEMENTS:
            yield f"only the first {MAX_ELEMENTS:,} shapes of slide {place} are read; the rest are kept as they are"
