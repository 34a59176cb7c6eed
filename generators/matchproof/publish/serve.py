"""The preview server. It listens on loopback only."""

import errno

from matchproof.errors import InputError
from matchproof.publish.bundle.start import LoopbackServer


class Preview(LoopbackServer):
    """Takes its port at once, so that a clash shows before a long build does."""

    def __init__(self, port: int) -> None:
        if not 0 <= port <= 65535:
            raise InputError(f"There is no port {port}. Choose one from 1024 to 65535.")
        try:
            super().__init__(port)
        except OSError as error:
            cause = (
                "is taken" if error.errno == errno.EADDRINUSE else f"is barred ({error.strerror})"
            )
            raise InputError(
                f"Port {port} {cause}. Stop whatever is using it, or choose another: "
                f"matchproof serve --port {port + 1 if 1024 <= port < 65535 else 8000}"
            ) from None
