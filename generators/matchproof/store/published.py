"""Figures from elsewhere that a study sets beside its own."""

from typing import Annotated, NotRequired, TypedDict

from matchproof.bounds import Fits, Name


class Published(TypedDict):
    source: Name
    url: NotRequired[Annotated[str, Fits(pattern="^https?://[^\\s<>\"'()]+$")]]
    figures: dict[str, dict[str, float]]
    """By player or ranker, then by the name that the analysis gives the figure."""
