"""An HTML page that needs no other file. It is built as a tree, so text cannot become markup."""

import base64
import gc
import io
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from matplotlib.figure import Figure

MARK = "<!DOCTYPE html>\n<!-- Written by spillway-post. -->\n"
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def is_page(path: Path) -> bool:
    """Whether the file is one of these pages, and so can be made again."""
    if not path.is_file():
        return False
    with path.open(errors="replace") as file:
        return file.read(len(MARK)) == MARK


class Page:
    def __init__(self, title: str) -> None:
        self._root = Element("html", lang="en")
        head = SubElement(self._root, "head")
        SubElement(head, "meta", charset="utf-8")
        SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
        SubElement(head, "meta", {"http-equiv": "Content-Security-Policy", "content": POLICY})
        SubElement(head, "title").text = title
        SubElement(head, "style").text = files("spillway_post").joinpath("page.css").read_text()
        self._body = SubElement(self._root, "body")
        SubElement(self._body, "h1").text = title

    def heading(self, text: str) -> None:
        SubElement(self._body, "h2").text = text

    def paragraph(self, text: str, kind: str = "note") -> None:
        SubElement(self._body, "p", {"class": kind}).text = text

    def facts(self, facts: Iterable[tuple[str, str]]) -> None:
        terms = SubElement(self._body, "dl")
        for name, value in facts:
            pair = SubElement(terms, "div")
            SubElement(pair, "dt").text = name
            SubElement(pair, "dd").text = value

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        table = SubElement(self._body, "table")
        for index, cells in enumerate((header, *rows)):
            row = SubElement(table, "tr")
            for cell in cells:
                SubElement(row, "td" if index else "th").text = cell

    def folded(self, title: str, text: str) -> None:
        details = SubElement(self._body, "details")
        SubElement(details, "summary").text = title
        SubElement(details, "pre").text = text

    def figure(self, figure: Figure, description: str) -> None:
        png = io.BytesIO()
        figure.savefig(png, format="png")
        source = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
        SubElement(self._body, "img", src=source, alt=description)
        # A figure's arrays are held in cycles, which would pile up between collections.
        figure.clear()
        gc.collect()

    def write(self, path: Path) -> None:
        text = MARK + tostring(self._root, encoding="unicode", method="html")
        path.write_text(text, encoding="utf-8", errors="replace")
