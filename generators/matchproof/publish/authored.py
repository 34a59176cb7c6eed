"""The author's own pages, which MkDocs builds from mkdocs.yml and site/docs."""

import html
import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.config.base import LegacyConfig
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException
from mkdocs.plugins import BasePlugin
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Link, Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils.yaml import yaml_load

from matchproof.errors import InputError
from matchproof.pages import links
from matchproof.publish.checking.page_text import active_content
from matchproof.publish.starter.scaffold import CONFIG, DOCS, SITE, config_text

_OURS = ("studies/", "how-it-works/", "evidence/", "matchproof/")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


@dataclass(frozen=True)
class Authored:
    config: MkDocsConfig
    name: str
    description: str
    lead: str | None
    docs: Path
    out: Path


def read_config(root: Path, spare: Path) -> Authored:
    """`spare` is an empty folder, which stands in for whatever the project lacks."""
    file = root / CONFIG
    (spare / "docs").mkdir()
    try:
        text = file.read_text("utf-8-sig") if file.exists() else config_text(root.name)
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from None
    try:
        given = yaml_load(io.StringIO(text))
        if not isinstance(given, dict):
            raise MkDocsException("it is not a list of settings")
        docs = root / str(given.get("docs_dir", DOCS))
        if "docs_dir" in given and given["docs_dir"] != DOCS and not docs.is_dir():
            raise MkDocsException(f"its docs_dir, {docs}, is not a folder")
        config = load_config(
            io.StringIO(text),
            config_file_path=str(file),
            docs_dir=str(docs if docs.is_dir() else spare / "docs"),
            site_dir=str(spare / "site"),
        )
    except MkDocsException as error:
        raise InputError(f"MkDocs cannot use {file}: {error}\nMend it, and build again.") from None
    own = config.extra.get("matchproof", {})
    if not isinstance(own, dict) or own.keys() - {"lead"}:
        raise InputError(f"In {file}, extra.matchproof takes one key, lead: a study's folder.")
    lead = str(own["lead"]).removeprefix("evidence/").rstrip("/") if "lead" in own else None
    out = root / str(given.get("site_dir", SITE))
    return Authored(config, config.site_name, config.site_description or "", lead, docs, out)


class _Listener(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    """Links the author's pages to the results, and keeps what the results' pages need of them."""

    def __init__(self) -> None:
        self.prose = ""
        self.sections: list[Any] = []

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        for file in files:
            if file.dest_uri.startswith(_OURS) and file.inclusion is not InclusionLevel.EXCLUDED:
                place = file.dest_uri.partition("/")[0]
                raise MkDocsException(f"{file.src_uri} would lie in {place}/, where results go")
        if not any(file.dest_uri == "index.html" for file in files):
            files.append(File.generated(config, "index.md", content=""))
        return files

    def on_nav(self, nav: Navigation, /, **_others: Any) -> Navigation:
        self.sections = [item for item in nav.items if not getattr(item, "is_homepage", False)]
        ours = [("Results", "."), ("Studies", links.STUDIES), ("How it works", links.HOW_IT_WORKS)]
        nav.items = [*(Link(title, url.lstrip("/")) for title, url in ours), *self.sections]
        return nav

    def on_page_content(self, content: str, /, *, page: Page, **_others: Any) -> str:
        if page.file.dest_uri == "index.html":
            self.prose = _COMMENT.sub("", content).strip()
        return content

    def on_post_page(self, output: str, /, **_others: Any) -> str:
        # Material's palette has no switch, yet a keyboard stops at its hidden radio buttons.
        output = re.sub(r'aria-hidden="true"(?=\s+type="radio")', r'\g<0> tabindex="-1"', output)
        # It also leaves its search dialog without a name for screen readers.
        return output.replace(
            '"search" role="dialog"', '"search" role="dialog" aria-label="Search"'
        )

    on_post_template = on_post_page


def build_authored(authored: Authored, site: Path) -> tuple[dict[str, str], str]:
    """Returns the address of each section by its title, and the HTML of index.md."""
    config, listener = authored.config, _Listener()
    config.site_dir = str(site)
    # Themes put these into pages as they are.
    config.site_name = html.escape(authored.name)
    config.site_description = html.escape(authored.description)
    config.extra_css.insert(0, "matchproof/manual.css")
    config.theme["font"] = False
    if not config.site_url and not config.theme.custom_dir:
        # Its links start from the host's root, where the site may not be.
        config.theme.static_templates.discard("404.html")
    config.plugins["matchproof"] = listener
    try:
        config.plugins.on_startup(command="build", dirty=False)
        build(config)
    except UnicodeDecodeError:
        raise InputError(f"A page in {authored.docs} is not UTF-8. Save it as UTF-8.") from None
    except MkDocsException as error:
        raise InputError(
            f"MkDocs cannot build {authored.docs}: {error}\nMend that, and build again."
        ) from None
    finally:
        config.plugins.on_shutdown()
    if found := active_content(listener.prose):
        raise InputError(
            f"{authored.docs / 'index.md'} has {found}. It shares a page with the results, where "
            "that would fail a reader's check. Move it to a page of its own."
        )
    menu = {html.unescape(item.title): _address(item) for item in listener.sections if item.title}
    return {title: url for title, url in menu.items() if url}, listener.prose


def _address(item: Any) -> str:
    if item.is_section:
        return next(filter(None, map(_address, item.children)), "")
    return str(item.url) if "://" in item.url else f"/{item.url.lstrip('/')}"
