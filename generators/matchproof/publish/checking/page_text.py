"""Reads a page back: what it says, and how it is marked up."""

import re
from html.parser import HTMLParser

_INLINE = frozenset({"a", "b", "bdi", "code", "small", "span", "strong", "td", "th", "dt", "dd"})
_SPOKEN = ("title", "aria-label", "content", "alt")
# What Markdown makes. Anything else could run, restyle the results, or be laid over them.
_PROSE_TAG = re.compile(
    "/?(a|abbr|b|blockquote|br|code|dd|del|details|div|dl|dt|em|figcaption|figure|h[1-6]|hr|i|img|"
    "ins|kbd|li|mark|ol|p|pre|s|small|span|strong|sub|summary|sup|table|tbody|td|th|thead|tr|ul)"
)
_PROSE_ATTRIBUTE = re.compile(
    "align|alt|class|colspan|height|href|id|lang|name|open|rel|rowspan|src|start|target|title|width"
)
_TAG = re.compile(
    r"""<(/?[a-z][-\w]*+)(?:[ \n]++[-\w]++(?:=(?:"[^"<]*+"|'[^'<]*+'|\w++))?)*+ */?>""",
    re.IGNORECASE | re.ASCII,
)
_ALIGNED = re.compile(r"text-align: ?\w+;?")


class PageText(HTMLParser):
    """Spacing and quoting, which hosts may change, are left out."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.tags: list[tuple[str, list[tuple[str, str]]]] = []
        self._blocks, self._spoken = [[""]], list[str]()
        self.feed(html)
        self.close()

    @property
    def statements(self) -> list[str]:
        """The text of each heading, paragraph, row or tooltip."""
        texts = (" ".join(text.split()) for text in (*map("".join, self._blocks), *self._spoken))
        return [text for text in texts if text]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        # Sorted stably by name, since a browser heeds the first of two with the same one.
        attributes = sorted(((key, value or "") for key, value in attrs), key=lambda pair: pair[0])
        self.tags.append((tag, attributes))
        if "http-equiv" not in dict(attributes):
            self._spoken += [value for key, value in attributes if key in _SPOKEN]
        self._break(tag)

    def handle_endtag(self, tag: str) -> None:
        self.tags.append((f"/{tag}", []))
        self._break(tag)

    def handle_data(self, data: str) -> None:
        self._blocks[-1].append(data)

    def _break(self, tag: str) -> None:
        if tag in ("td", "th", "dt", "dd"):
            self._blocks[-1].append(" ")
        elif tag not in _INLINE and tag not in ("svg", "line", "circle"):
            self._blocks.append([])


def active_content(prose: str) -> str | None:
    """The first thing that has no place in plain writing.

    Every < must open a whole tag, since one left open would take in the page that follows it.
    """
    for start in re.finditer("<", prose):
        found = _TAG.match(prose, start.start())
        if not found:
            return f"a broken tag, {prose[start.start() :][:30]!r}"
        if not _PROSE_TAG.fullmatch(found[1].lower()):
            return f"<{found[1]}>"
        for key, value in PageText(found[0]).tags[0][1]:
            if not (
                _ALIGNED.fullmatch(value) if key == "style" else _PROSE_ATTRIBUTE.fullmatch(key)
            ):
                return f"the attribute {key}"
    return None
