"""Every file that is written from the evidence. A build saves them; a check compares them."""

from collections.abc import Iterator, Sequence
from importlib import resources
from urllib.parse import quote

from matchproof.pages import links
from matchproof.pages.cautions import partial_banner
from matchproof.pages.markup import SITE_ROOT, STUDY_ROOT, Html, Link, Text, address, join, tag
from matchproof.pages.study import Study
from matchproof.publish.outline import Outline
from matchproof.publish.site.frame import Frame
from matchproof.publish.site.home import home, index

THEME = resources.files("matchproof.publish") / "theme"
THEME_FILES = ("site.css", "manual.css", "icon.svg")


def site_files(outline: Outline, studies: Sequence[Study]) -> Iterator[tuple[str, str]]:
    """Pages and downloads, by path from the site's root."""
    known = {study.digest: study for study in studies}
    for study in studies:
        study.others.update(known)
    frames = [Frame(study) for study in studies]
    lead = next(frame for frame in frames if frame.study.name == outline.lead)
    shell = _Shell(outline, lead.study.name)
    yield shell.page("", None, home(outline, lead, frames), lead.headline.sentence)
    yield shell.page(links.STUDIES[1:], "Studies", index(outline, frames))
    explained = (THEME / "how-it-works.html").read_text(encoding="utf-8")
    explained = explained.replace("STUDY/", STUDY_ROOT)
    yield shell.page(links.HOW_IT_WORKS[1:], "How it works", Html(explained))
    for frame in frames:
        yield from _study_files(_Shell(outline, frame.study.name), frame)


def _study_files(shell: "_Shell", frame: Frame) -> Iterator[tuple[str, str]]:
    study, sheet = frame.study, frame.sheet
    folder, title = f"studies/{study.name}/", study.protocol["title"]
    banner = sheet.render([partial_banner(study)])
    for page in frame.pages:
        heading = tag("h1", page.title) if page.path else None
        body = [banner, frame.masthead(page), heading, sheet.render(page.blocks)]
        full_title = f"{page.title} · {title}" if page.path else title
        yield shell.page(folder + page.path, full_title, body, frame.headline.sentence)
    for page in frame.embedded():
        body = [tag("h1", title, css="unseen"), banner, sheet.render(page.blocks)]
        yield shell.page(folder + page.path, title, body, bare=True)
    for path, text in sheet.downloads.items():
        yield folder + path, text


class _Shell:
    """A page loads only matchproof's own script and style, which a reader can check."""

    def __init__(self, outline: Outline, study: str) -> None:
        self.outline, self.study = outline, study

    def page(
        self, folder: str, title: str | None, body: Text, summary: str = "", bare: bool = False
    ) -> tuple[str, str]:
        outline = self.outline
        full_title = f"{title} · {outline.name}" if title else outline.name
        summary = summary or outline.description
        head = [
            tag("meta", charset="utf-8"),
            tag("meta", name="viewport", content="width=device-width,initial-scale=1"),
            tag("meta", name="generator", content=f"matchproof {outline.version}"),
            tag("title", full_title),
            tag("meta", name="description", content=summary),
            tag("meta", property="og:title", content=full_title),
            tag("meta", property="og:description", content=summary),
            Html('<base target="_blank">') if bare else None,
            tag("link", rel="icon", href=address("/matchproof/icon.svg")),
            tag("link", rel="stylesheet", href=address("/matchproof/site.css")),
            tag("script", type="module", src=address("/matchproof/app.js")),
        ]
        main = tag("main", body, id="main", css="bare" if bare else None)
        content = main if bare else join(self._header(folder), main, self._footer())
        document = tag("html", tag("head", head), tag("body", content), lang="en")
        root = "../" * folder.count("/") or "./"
        text = document.replace(STUDY_ROOT, f"{SITE_ROOT}studies/{quote(self.study)}/")
        return f"{folder}index.html", f"<!doctype html>\n{text.replace(SITE_ROOT, root)}\n"

    def _header(self, folder: str) -> Html:
        menu = [("Studies", links.STUDIES), ("How it works", links.HOW_IT_WORKS)]
        menu += self.outline.menu.items()
        items = (
            tag("a", title, href=address(url), aria_current=f"/{folder}".startswith(url) and "true")
            for title, url in menu
        )
        icon = Html(f'<img src="{address("/matchproof/icon.svg")}" alt="" width="26" height="26">')
        return tag(
            "header",
            tag("a", "Skip to the content", href="#main", css="skip"),
            tag("a", icon, tag("bdi", self.outline.name), href=address("/"), css="brand"),
            tag("span", self.outline.description, css="tagline"),
            tag("nav", items, aria_label="Site"),
        )

    def _footer(self) -> Html:
        return tag(
            "footer",
            f"Built by matchproof {self.outline.version}. No server, no account, no tracking. ",
            Link("How to check it", links.HOW_IT_WORKS),
        )
