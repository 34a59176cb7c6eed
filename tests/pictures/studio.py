"""What the manual's pictures are drawn with: small built sites, and a browser to look at them."""

import base64
import io
import shutil
import tempfile
import time
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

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
        self.folder, self._stack = folder, stack
        self._urls, self._runs = {}, {}
        self.name = ""

    def begin(self, name):
        """Starts a picture, in a window of the usual size."""
        self.name = name
        if "page" in vars(self):
            self.page.resize(WIDTH)
            self.page.prefer(color_scheme="light")

    @cached_property
    def page(self):
        """A `tests.browser.harness.Page` in Chromium."""
        page = self._stack.enter_context(open_browser("chromium"))
        page.prefer(color_scheme="light")
        page.driver.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
        page.resize(WIDTH)
        return page

    def showcase(self, *studies):
        """The address of a site of only these studies of the showcase."""
        if studies not in self._urls:
            folders = [self._showcase / "evidence" / study for study in studies]
            self._urls[studies] = self.serve(self._showcase, studies=folders)
        return self._urls[studies]

    @cached_property
    def _showcase(self):
        """A copy without the manual, which takes longer to build than most studies."""
        root = self.folder / "matchproof"
        others = shutil.ignore_patterns(".*", "site", "tests", "build", "assets", "mkdocs.yml")
        return shutil.copytree(REPOSITORY, root, ignore=others)

    def example(self, page):
        """The address of the site that a page's own examples make, such as "guides/search.md"."""
        if page not in self._urls:
            self._urls[page] = self.serve(self.run(page).folder)
        return self._urls[page]

    def run(self, page):
        """Runs a page's examples, once."""
        if page not in self._runs:
            self._runs[page] = run_page(page, self.new_folder())
        return self._runs[page]

    def new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.folder))

    def serve(self, project, **options):
        """Builds any project's site, and gives its address."""
        out = self.new_folder()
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
