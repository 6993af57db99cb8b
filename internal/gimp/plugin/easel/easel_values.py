"""Between JSON and the values that GIMP's parameters hold, and descriptions of those parameters."""

import math
from typing import Any

from gi.repository import Babl, Gegl, Gimp, Gio, GLib, GObject  # type: ignore[import-not-found]

SIMPLE_TYPES = {
    "gboolean": "boolean",
    "gint": "integer",
    "guint": "integer",
    "guchar": "integer",
    "gdouble": "number",
    "gfloat": "number",
    "gchararray": "string",
    "GeglColor": "color",
    "GFile": "file",
    "GStrv": "strings",
    "GBytes": "bytes",
    "GimpInt32Array": "integers",
    "GimpDoubleArray": "numbers",
}
CLASSES = (Gimp.Item, Gimp.Image, Gimp.Display, Gimp.DrawableFilter, Gimp.Resource, Gimp.Unit)
OBJECT_ARRAY = "GimpCoreObjectArray"


def find(gtype: Any, number: int) -> Any:
    """Return the object of a type that has an ID. None has the ID -1."""
    if number == -1:
        return None
    found = next((base.get_by_id(number) for base in CLASSES if gtype.is_a(base)), None)
    if found is None or not found.__gtype__.is_a(gtype):
        raise ValueError(f"there is no {gtype.name} with the ID {number}")
    return found


def to_color(value: Any) -> Any:
    # Gegl.Color would read rgb(…) as linear light, and reads this form as sRGB.
    return Gegl.Color.new("#{R:02x}{G:02x}{B:02x}{A:02x}".format(**value))


def to_array(gtype: Any, fill: Any, values: list[Any]) -> Any:
    holder = GObject.Value(gtype)
    fill(holder, values)
    return holder.get_boxed()


def encode(value: Any) -> Any:
    """Return a value as JSON can hold it."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, int):
        return int(value)
    if isinstance(value, (list, tuple)):
        return [encode(item) for item in value]
    if isinstance(value, CLASSES):
        return value.get_id()
    if isinstance(value, Gegl.Color):
        return list(value.get_bytes(Babl.format("R'G'B'A u8")).get_data())
    if isinstance(value, Gio.File):
        return value.get_path() or value.get_uri()
    if isinstance(value, GLib.Bytes):
        return list(value.get_data() or b"")
    if isinstance(value, Gimp.Parasite):
        data = bytes(byte % 256 for byte in value.get_data()).rstrip(b"\0")
        return [value.get_name(), value.get_flags(), data.decode(errors="replace")]
    return None


class Parameter:
    """An argument, result or property, with what is slow to ask its specification for."""

    def __init__(self, spec: Any) -> None:
        self.spec = spec
        self.name: str = spec.name
        self.gtype = spec.value_type
        self.type: str = SIMPLE_TYPES.get(self.gtype.name, self.gtype.name)
        self.choices: dict[str, int] = {}
        self.range: tuple[float, float] | None = None
        self.element = None
        if self.type in ("integer", "number") and hasattr(spec, "minimum"):
            self.range = (spec.minimum, spec.maximum)
        elif self.type == OBJECT_ARRAY:
            self.element = Gimp.param_spec_core_object_array_get_object_type(spec)
            self.type = "[]" + self.element.name
        elif self.gtype.is_a(GObject.TYPE_ENUM):
            self.type = "enum"
            enum = type(spec.get_default_value())
            # PyGObject 3.52 turned enums into Python's own.
            values = enum.__enum_values__.values() if hasattr(enum, "__enum_values__") else enum
            self.choices = {value.value_nick: int(value) for value in values}
        elif spec.g_type_instance.g_class.g_type.name == "GimpParamChoice":
            self.type = "choice"
            self.choices = dict.fromkeys(Gimp.param_spec_choice_get_choice(spec).list_nicks(), 0)

    def check(self, value: Any) -> None:
        """Refuse what GObject would replace with the default, and let the call succeed."""
        if self.range and not self.range[0] <= value <= self.range[1]:
            raise ValueError(f"{self.name} is {value}, outside {self.range[0]} to {self.range[1]}")
        if self.choices and value not in self.choices and (self.type == "choice" or value not in self.choices.values()):
            raise ValueError(f"{self.name} is {value!r}, not one of {', '.join(self.choices)}")

    def decode(self, value: Any) -> Any:
        self.check(value)
        if self.element:
            return [find(self.element, number) for number in value]
        match self.type:
            case "enum":
                return self.choices.get(value, value)
            case "color":
                return to_color(value)
            case "file":
                return Gio.File.new_for_path(value)
            case "bytes":
                return GLib.Bytes.new(bytes(value))
            case "numbers":
                return to_array(self.gtype, Gimp.value_set_double_array, value)
            case "integers":
                return to_array(self.gtype, Gimp.value_set_int32_array, value)
            case "GimpParasite":
                signed = memoryview(value["data"].encode() + b"\0").cast("b")
                return Gimp.Parasite.new(value["name"], value["flags"], signed.tolist())
        return find(self.gtype, value) if self.gtype.is_a(GObject.Object) else value

    def result(self, values: Any, index: int) -> Any:
        if self.element:
            return encode(values.get_core_object_array(index))
        value = values.index(index)
        if self.type in ("numbers", "integers"):
            read = Gimp.value_get_double_array if self.type == "numbers" else Gimp.value_get_int32_array
            value = read(GObject.Value(self.gtype, value)) if value else []
        return encode(value)

    def assign(self, config: Any, value: Any) -> None:
        if self.element:
            config.set_core_object_array(self.name, self.decode(value))
        else:
            config.set_property(self.name, self.decode(value))

    def show(self, value: Any) -> Any:
        """Return a value as people write it."""
        value = encode(value)
        if self.type == "color" and value:
            return "#" + bytes(value).hex()
        if self.type == "enum":
            return next((name for name, number in self.choices.items() if number == value), value)
        return value

    def describe(self) -> dict[str, Any]:
        description = {"name": self.name, "type": self.type, "summary": self.spec.blurb, "choices": list(self.choices)}
        if self.type in ("boolean", "integer", "number", "string", "enum", "choice", "color"):
            description["default"] = self.show(self.spec.get_default_value())
        if self.type == "enum":
            description["numbers"] = list(self.choices.values())
        if self.range:
            description["minimum"], description["maximum"] = encode(self.range)
        return description
