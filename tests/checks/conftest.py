import pytest

from layloom.typography import font_book


@pytest.fixture(autouse=True)
def no_system_fonts(monkeypatch):
    monkeypatch.setenv("LAYLOOM_SYSTEM_FONTS", "")
    font_book.cache_clear()
    yield
    font_book.cache_clear()
