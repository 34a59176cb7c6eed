"""The one error that users are meant to see."""

from collections.abc import Iterable


class InputError(Exception):
    """Bad input. The message names the thing, the cause and the way out.

    Example:
        ```python
        try:
            matchproof.run_study("evidence/missing")
        except matchproof.InputError as error:
            print(error)
        ```
    """


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence offering the nearest known word, or else all of them."""
    options = sorted(known)
    import difflib  # Only here, since a browser waits for every import.

    nearest = difflib.get_close_matches(word.lower(), options, n=1)
    if nearest:
        return f'Did you mean "{nearest[0]}"?'
    return f"Choose from: {', '.join(options)}."
