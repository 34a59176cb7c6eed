"""How an arena is shown."""

from matchproof.pages.kind import KindPages
from matchproof.pages.standings.pages import HELPERS, TABS, headline
from matchproof.pages.standings.tables import tables

PAGES = KindPages(tables, headline, "kinds/arena/pages.html", HELPERS, TABS)
