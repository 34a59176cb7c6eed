"""Pages with no frame round them, for an iframe in someone else's page."""

from matchproof.pages import links
from matchproof.pages.blocks import Block, Blocks, Command, Element, Folded, Page, Paragraph
from matchproof.pages.markup import Link, code
from matchproof.pages.study import Study

SITE_ADDRESS = "https://THIS-SITE"
TABLE, MATCH = "embed/", "embed/match/"


def with_address(text: str) -> Block:
    """Text to copy. A script puts in the site's real address, which a build cannot know."""
    return Element("address", {"stands-for": SITE_ADDRESS}, [Command(text)])


def embedded_pages(study: Study, table: Block | None, cautioned: bool) -> list[Page]:
    title = study.protocol["title"]
    source = Paragraph(
        *(Link(title, links.OVERVIEW), " · protocol ", code(study.digest[:12])),
        [" · ", Link("read its cautions", links.OVERVIEW)] if cautioned else None,
    )
    pages = [Page(TABLE, title, [table, source])]
    if study.watchable:
        match = Element("match", {"study": study.folder, "url": True})
        pages.append(Page(MATCH, title, [match, source]))
    return pages


def embed_help(study: Study) -> Block:
    def snippet(path: str, title: str, height: int) -> Block:
        address = f"{SITE_ADDRESS}{links.study(study.name)}{path}"
        size = f'width="100%" height="{height}" style="border:0"'
        return with_address(f'<iframe src="{address}" title="{title}" {size}></iframe>')

    match: Blocks = [
        Paragraph("A match. To pick one, add ", code("?match=…"), " from its address."),
        snippet(MATCH, "A match", 560),
    ]
    table = [Paragraph("The headline table:"), snippet(TABLE, "Results", 760)]
    return Folded("Embed this in another page", [*table, *(match if study.watchable else [])])
