"""Access by name, as in `data.body("torso").xpos`: views of one element's rows in each array."""

from typing import Any, NamedTuple

from matchproof.games.mujoco_stand_in.simulator import LackingError


class Sort(NamedTuple):
    """A sort of element. Its `prefix` starts its fields, and `size` is the model's size of it."""

    object: str
    prefix: str
    size: str


SORTS = {
    "actuator": Sort("ACTUATOR", "actuator", "nactuator"),
    "body": Sort("BODY", "body", "nbody"),
    "camera": Sort("CAMERA", "cam", "ncam"),
    "equality": Sort("EQUALITY", "eq", "neq"),
    "exclude": Sort("EXCLUDE", "exclude", "nexclude"),
    "geom": Sort("GEOM", "geom", "ngeom"),
    "hfield": Sort("HFIELD", "hfield", "nhfield"),
    "joint": Sort("JOINT", "jnt", "njnt"),
    "keyframe": Sort("KEY", "key", "nkey"),
    "light": Sort("LIGHT", "light", "nlight"),
    "material": Sort("MATERIAL", "mat", "nmat"),
    "mesh": Sort("MESH", "mesh", "nmesh"),
    "numeric": Sort("NUMERIC", "numeric", "nnumeric"),
    "pair": Sort("PAIR", "pair", "npair"),
    "sensor": Sort("SENSOR", "sensor", "nsensor"),
    "site": Sort("SITE", "site", "nsite"),
    "skin": Sort("SKIN", "skin", "nskin"),
    "tendon": Sort("TENDON", "tendon", "ntendon"),
    "texture": Sort("TEXTURE", "tex", "ntex"),
    "tuple": Sort("TUPLE", "tuple", "ntuple"),
}
SORTS |= {sort.prefix: sort for sort in SORTS.values()}
SORTS["ten"] = SORTS["tendon"]
_OTHER_PREFIXES = {"jnt": "dof_", "tendon": "ten_", "sensor": "sensor"}
# Where an element has several rows of an array: by the array's length, the field of their starts.
_STARTS = {
    ("jnt", "nq"): "jnt_qposadr",
    ("jnt", "nv"): "jnt_dofadr",
    ("actuator", "nu"): "actuator_ctrladr",
    ("actuator", "nout"): "actuator_outadr",
    ("sensor", "nsensordata"): "sensor_adr",
    ("numeric", "nnumericdata"): "numeric_adr",
    ("hfield", "nhfielddata"): "hfield_adr",
    ("tex", "ntexdata"): "tex_adr",
}
# MuJoCo gives an actuator's one row of these without the outer dimension.
_ONE_ROW = ("nu", "nout")


def name_of(model: Any, sort: Sort, index: int) -> str:
    start = getattr(model, f"name_{sort.prefix}adr")[index]
    names: bytes = model.names
    return names[start : names.index(0, start)].decode()


def names_of(model: Any, sort: Sort) -> list[str]:
    count = len(getattr(model, f"name_{sort.prefix}adr"))
    return [name_of(model, sort, index) for index in range(count)]


def _fields(struct: Any, sort: Sort) -> dict[str, tuple[str, Any]]:
    """The arrays that have rows for this sort, each with its length, by their short names."""
    prefixes = f"{sort.prefix}_", _OTHER_PREFIXES.get(sort.prefix, "")
    found = {}
    for field, (_, extents) in struct._simulator.layout["structs"][struct._kind].items():
        if extents and (extents[0] == sort.size or (sort.prefix, extents[0]) in _STARTS):
            short = field.removeprefix(prefixes[0]).removeprefix(prefixes[1])
            # Where a joint and its degrees of freedom share a name, MuJoCo gives the joint's, but
            # for the body.
            if short not in found or field == "dof_bodyid":
                found[short] = field, extents[0]
    return found


class Element:
    id: int
    name: str

    def __init__(self, struct: Any, model: Any, sort: Sort, key: str | int) -> None:
        names = names_of(model, sort)
        if isinstance(key, str):
            if not key or key not in names:
                raise KeyError(f"Invalid name '{key}'. Valid names: {sorted(filter(None, names))}")
            key = names.index(key)
        elif not 0 <= key < len(names):
            raise IndexError(f"Invalid index {key}. Valid indices from 0 to {len(names) - 1}")
        vars(self).update(id=int(key), name=names[key], _of=(struct, model, sort))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        struct, model, sort = vars(self)["_of"]
        if (found := _fields(struct, sort).get(name)) is None:
            raise LackingError(f"{struct._kind}.{sort.prefix}(...).{name}")
        field, length = found
        view = vars(self)[name] = self._rows(getattr(struct, field), length, model, sort)
        return view

    def __dir__(self) -> list[str]:
        struct, _, sort = vars(self)["_of"]
        return ["id", "name", *_fields(struct, sort)]

    def _rows(self, array: Any, length: Any, model: Any, sort: Sort) -> Any:
        single = length in _ONE_ROW and len(array) == len(model.name_actuatoradr)
        if length == sort.size or single:
            return array[self.id] if array.ndim > 1 else array[self.id : self.id + 1]
        starts = [*getattr(model, _STARTS[sort.prefix, length]), len(array)]
        rows = array[starts[self.id] : starts[self.id + 1]]
        if length == "nhfielddata":
            return rows.reshape(model.hfield_nrow[self.id], -1)
        if length == "ntexdata":
            return rows.reshape(model.tex_height[self.id], model.tex_width[self.id], -1)
        return rows

    def __setattr__(self, name: str, value: Any) -> None:
        getattr(self, name)[...] = value
