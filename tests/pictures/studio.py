"""What the manual's pictures are drawn with: small built sites, and a browser to look at them."""

import base64
import io
import time
from contextlib import ExitStack, contextmanager
from functools import cached_property

from PIL import Image

import matchproof
from tests.browser.harness import open_browser
from tests.browser.server import Site
from tests.support.manual import MANUAL, run_page
from tests.support.projects import REPOSITORY

FOLDER = MANUAL / "pictures"
PICTURES = {}
WIDTH = 900
_MARGIN = 12


def picture(draw):
    """Registers `def my_name(studio)` as the maker of pictures/my-name.webp."""
    PICTURES[draw.__name__.replace("_", "-")] = draw
    return draw


class Studio:
    def __init__(self, folder, stack):
        self.folder, self._stack, self._urls = folder, stack, {}
        self.name = ""

    @cached_property
    def page(self):
        """A `tests.browser.harness.Page` in Chromium."""
        page = self._stack.enter_context(open_browser("chromium"))
        page.prefer(color_scheme="light")
        page.resize(WIDTH)
        return page

    def showcase(self, *studies):
        """The address of a site of only these studies of the showcase."""
        if studies not in self._urls:
            folders = [REPOSITORY / "evidence" / study for study in studies]
            self._urls[studies] = self.serve(REPOSITORY, studies=folders)
        return self._urls[studies]

    def example(self, page):
        """The address of the site that a page's own examples make, such as "guides/search.md"."""
        if page not in self._urls:
            folder = self.folder / f"example-{len(self._urls)}"
            folder.mkdir()
            self._urls[page] = self.serve(run_page(page, folder))
        return self._urls[page]

    def serve(self, project, **options):
        """Builds any project's site, and gives its address."""
        out = self.folder / f"site-{len(list(self.folder.iterdir()))}"
        assert matchproof.build_site(project, out=out, **options)
        site = Site(out)
        self._stack.callback(site.close)
        return site.url

    def shoot(self, url=None, selector="main", *, wait_for=None, height=620):
        """Saves the top `height` pixels of an element. Without `url`, of the page that is open."""
        if url:
            self.page.open(url)
        if wait_for:
            self.page.find(wait_for)
        self.save(self.grab(selector, height, settle=0.5))

    def grab(self, selector, height, settle=0.0):
        element = self.page.find(selector)
        self.page.run("arguments[0].scrollIntoView({block: 'start'})", element)
        time.sleep(settle)
        x, y, width, whole = self.page.run(
            """const box = arguments[0].getBoundingClientRect();
            return [box.x + scrollX, box.y + scrollY, box.width, box.height]""",
            element,
        )
        left = max(x - _MARGIN, 0)
        clip = {
            "x": left,
            "y": max(y - _MARGIN, 0),
            "width": min(width + 2 * _MARGIN, self.page.run("return innerWidth") - left),
            "height": min(whole + 2 * _MARGIN, height),
            "scale": 1,
        }
        shot = self.page.driver.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip})
        return Image.open(io.BytesIO(base64.b64decode(shot["data"])))

    def save(self, image):
        """Writes a Pillow image as the picture that is being drawn."""
        image.convert("RGB").save(FOLDER / f"{self.name}.webp", quality=80, method=6)


@contextmanager
def open_studio(folder):
    with ExitStack() as stack:
        yield Studio(folder, stack)
