"""The design: the three studies that it rests on."""

from typing import TypedDict

from matchproof.store.formats import ProtocolOf
from matchproof.studies.settings import Settings

STAGES = ("gate", "ladder", "pilot")


class PromotionSettings(Settings):
    candidate: str
    """Its name in the three studies."""
    gate: str
    """Their folders, from the project's root."""
    ladder: str
    pilot: str


class PromotionDesign(TypedDict):
    candidate: str
    incumbent: str
    studies: dict[str, str]
    """The folder of each stage."""


PromotionProtocol = ProtocolOf[PromotionDesign]
