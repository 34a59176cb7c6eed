"""A stranger's file from the web, within limits of size and time."""

import time
from functools import cache

import httpx

from matchproof import __version__
from matchproof.store.sources import over_limit

SILENT_SECONDS = 20.0
SLOWEST_BYTES_PER_SECOND = 50_000
_MAX_REDIRECTS = 10


def download(url: str, limit: int) -> bytes | None:
    """None if the host has no such file. Raises ConnectionError for any other failure."""
    try:
        request = _client().build_request("GET", url, timeout=SILENT_SECONDS)
        # The library would read each redirect's body whole, however long.
        for _ in range(_MAX_REDIRECTS):
            response = _client().send(request, stream=True)
            try:
                if not response.next_request:
                    return _body(response, limit)
                request = response.next_request
            finally:
                response.close()
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise ConnectionError(str(error).rstrip(".")) from None
    raise ConnectionError("it redirects too often")


def _body(response: httpx.Response, limit: int) -> bytes | None:
    # Object stores answer 403 for a file that is not there.
    if response.status_code in (403, 404, 410):
        return None
    if not response.is_success:
        raise ConnectionError(f"the host says {response.status_code} {response.reason_phrase}")
    if int(response.headers.get("Content-Length", 0)) > limit:
        raise over_limit(limit)
    data, began = bytearray(), time.monotonic()
    for chunk in response.iter_raw():
        data += chunk
        if len(data) > limit:
            raise over_limit(limit)
        if time.monotonic() - began > SILENT_SECONDS + len(data) / SLOWEST_BYTES_PER_SECOND:
            raise ConnectionError("it arrives too slowly")
    return bytes(data)


@cache
def _client() -> httpx.Client:
    """It trusts the library's certificates, since python.org's macOS Python has none, and the
    system's, which may include an employer's."""
    trusted = httpx.create_ssl_context()
    trusted.load_default_certs()
    headers = {"User-Agent": f"matchproof/{__version__}", "Accept-Encoding": "identity"}
    return httpx.Client(verify=trusted, headers=headers)
