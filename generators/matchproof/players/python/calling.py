"""How a user's function or class is called, which follows from its signatures."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from matchproof.errors import InputError

EXTRAS = ("legal", "action_mask", "action_masks", "luck", "state")
_METHODS = ("act", "predict")
_WAYS = (
    "act(observation) or predict(observation), or __call__(observation, legal, luck). "
    f"After the observation, the first two may name any of {', '.join(EXTRAS)}."
)


@dataclass(frozen=True)
class Calling:
    method: str | None
    """None where the function or instance is itself called."""
    extras: tuple[str, ...] | None
    """What it takes by name after the observation. None means (observation, legal, luck)."""


FLAT = Calling(None, None)


def find_calling(reference: str, code: Any, parameters: Mapping[str, Any]) -> Calling:
    """A class gets `parameters` as it is made, and anything else with each call."""
    is_class = inspect.isclass(code)
    if is_class and not _binds(made := _signature(code), 0, parameters):
        given = f"with {', '.join(parameters)}" if parameters else "without arguments"
        raise InputError(
            f"{reference} cannot be made {given}: it takes {made}. Give its arguments as "
            'parameters, as in { player = "…", parameters = { depth = 2 } }, or give them defaults.'
        )
    named = {} if is_class else parameters
    # A torch module is always callable, and passes the call on to `forward`.
    called = _method(code, "__call__")
    passes_on = called is not None and _is_open(called) and hasattr(code, "forward")
    called = _method(code, "forward") if passes_on else called
    if called and _binds(called, 3, named) and not (passes_on and _is_open(called)):
        return FLAT
    found = {name: _method(code, name) for name in _METHODS}
    for name, signature in (*found.items(), (None, None if passes_on else called)):
        if signature:
            later = [*signature.parameters][1:]
            extras = tuple(key for key in later if key in EXTRAS and key not in named)
            if _binds(signature, 1, {**dict.fromkeys(extras), **named}):
                return Calling(name, extras)
    given = f" with the parameters {', '.join(named)}" if named else ""
    raise InputError(
        f"{reference} cannot be asked for an action{given}. It has {_offered(code)}.\n"
        f"A function takes (observation, legal, luck). A class needs {_WAYS}"
    )


def _signature(code: Any) -> inspect.Signature:
    try:
        return inspect.signature(code)
    except (TypeError, ValueError):
        # Compiled code need not say what it takes.
        return inspect.signature(lambda *arguments, **named: None)


def _method(code: Any, name: str) -> inspect.Signature | None:
    """As a caller of the instance sees it."""
    if not inspect.isclass(code):
        target = code if name == "__call__" else getattr(code, name, None)
        return _signature(target) if callable(target) else None
    if not any(name in vars(base) for base in code.__mro__) or not callable(getattr(code, name)):
        return None
    signature = _signature(getattr(code, name))
    listed = [*signature.parameters.values()]
    bound = isinstance(inspect.getattr_static(code, name), staticmethod | classmethod)
    if bound or not listed or listed[0].kind is listed[0].VAR_POSITIONAL:
        return signature
    return signature.replace(parameters=listed[1:])


def _binds(signature: inspect.Signature, positional: int, named: Mapping[str, Any]) -> bool:
    try:
        signature.bind(*range(positional), **named)
    except TypeError:
        return False
    return True


def _is_open(signature: inspect.Signature) -> bool:
    return any(one.kind is one.VAR_POSITIONAL for one in signature.parameters.values())


def _offered(code: Any) -> str:
    if inspect.isroutine(code):
        return f"the signature {_signature(code)}"
    own = vars(code if inspect.isclass(code) else type(code))
    names = dict.fromkeys([*_METHODS, "__call__", *(one for one in own if one[0] != "_")])
    listed = [f"{name}{found}" for name in names if (found := _method(code, name))]
    return ", ".join(listed[:12]) or "no methods"
