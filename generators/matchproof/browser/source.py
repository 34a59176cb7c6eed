"""The site's files, as the checks read any study's."""

from matchproof.browser.bridge import ask
from matchproof.store.sources import over_limit


class SiteSource:
    async def read(self, path: str, limit: int) -> bytes | None:
        data: bytes | None = await ask("read", path)
        if data and len(data) > limit:
            raise over_limit(limit)
        return data

    def list_files(self, folder: str) -> list[str] | None:
        return None
