"""What stands in for the parts of pygame that are not recorded."""

from typing import Any

# Asking for pixels must fail, so that a game which looks at its own is not played blind.
_PIXELS = ("tobytes", "tostring", "get_at", "get_buffer", "get_view")


class Drawable:
    spoilt = False
    """Whether something was done to it that the recording lacks."""


class Nothing:
    """Takes any call, and spoils each surface that it was handed."""

    def __call__(self, *arguments: object, **options: object) -> "Nothing":
        for given in (*arguments, *options.values()):
            if isinstance(given, Drawable):
                given.spoilt = True
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return None if name in _PIXELS else self

    def __mro_entries__(self, _bases: object) -> tuple[type]:
        return (_Base,)

    def __or__(self, _other: object) -> "Nothing":
        return self

    __ror__ = __or__


class _Base:
    def __init__(self, *_arguments: object, **_options: object) -> None:
        pass
