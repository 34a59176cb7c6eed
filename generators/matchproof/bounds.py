"""Constraints on stored values, written beside their types and carried into the JSON Schemas."""

from typing import Annotated, Any


class Fits:
    """JSON Schema keywords for an `Annotated` type. Only the schema generator reads them."""

    def __init__(self, **keywords: object) -> None:
        self.keywords = keywords

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, object]:
        return {**handler(schema), **self.keywords}


MAX_SEED = 2**32 - 1
MAX_STEPS = 1_000_000
MAX_SLOTS = 2_000_000
MAX_PLAYERS = 1_000
# The square of a score must be a float too.
MAX_POINTS = 1e100
MAX_SEATS = 16
PER_SEAT = Fits(minItems=1, maxItems=MAX_SEATS)

Seed = Annotated[int, Fits(minimum=0, maximum=MAX_SEED)]
Steps = Annotated[int, Fits(minimum=0, maximum=MAX_STEPS)]
Seat = Annotated[int, Fits(minimum=0, maximum=MAX_SEATS - 1)]
Count = Annotated[int, Fits(minimum=0, maximum=2**53 - 1)]
Size = Annotated[int, Fits(minimum=1, maximum=2**26)]
Share = Annotated[float, Fits(minimum=0, maximum=1)]
Sha256 = Annotated[str, Fits(pattern="^[0-9a-f]{64}$")]
Name = Annotated[str, Fits(minLength=1, maxLength=200, pattern="^[^\\u0000-\\u001f\\u007f]+$")]
Word = Annotated[str, Fits(pattern="^[a-z][a-z_]*$")]
Names = Annotated[list[str], Fits(maxItems=MAX_PLAYERS, uniqueItems=True)]
SomeNames = Annotated[Names, Fits(minItems=1)]
