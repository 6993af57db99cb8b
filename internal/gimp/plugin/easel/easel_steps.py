"""The steps of a batch."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

from gi.repository import Gegl, Gimp  # type: ignore[import-not-found]

from easel_pixels import Raster
from easel_values import Parameter, encode, find
from easel_window import Window

Call = tuple[str, list[Any]]
Step = dict[str, Any]


class Procedure:
    """A procedure of the PDB, looked up once."""

    def __init__(self, name: str) -> None:
        self.pdb = Gimp.get_pdb()
        if not self.pdb.procedure_exists(name):
            raise LookupError("there is no such procedure")
        self.procedure = self.pdb.lookup_procedure(name)
        self.arguments = {spec.name: Parameter(spec) for spec in self.procedure.get_arguments()}
        self.results = [Parameter(spec) for spec in self.procedure.get_return_values()]

    def run(self, args: list[Any], named: dict[str, Any]) -> list[Any]:
        if not named and len(args) != len(self.arguments):
            raise ValueError(f"it takes {len(self.arguments)} arguments ({', '.join(self.arguments)}), not {len(args)}")
        config = self.procedure.create_config()
        for name, value in (named or dict(zip(self.arguments, args, strict=True))).items():
            if name in self.arguments:
                self.arguments[name].assign(config, value)
            elif name != "run-mode":
                raise ValueError(f"it has no argument {name}")
        values = self.procedure.run(config)
        if values.index(0) != Gimp.PDBStatusType.SUCCESS:
            raise ValueError(self.pdb.get_last_error())
        return [result.result(values, index) for index, result in enumerate(self.results, 1)]

    def describe(self) -> dict[str, Any]:
        return {
            "kind": self.procedure.get_proc_type().value_nick,
            "summary": self.procedure.get_blurb(),
            "help": self.procedure.get_help(),
            "arguments": [argument.describe() for argument in self.arguments.values()],
            "results": [result.describe() for result in self.results],
        }


procedure = functools.cache(Procedure)


def describe(name: str) -> dict[str, Any] | None:
    if ":" not in name:
        return {"name": name, **procedure(name).describe()} if Gimp.get_pdb().procedure_exists(name) else None
    if not Gegl.has_operation(name):
        return None
    return {
        "name": name,
        "kind": "filter",
        "summary": Gegl.Operation.get_key(name, "title"),
        "help": Gegl.Operation.get_key(name, "description"),
        "categories": (Gegl.Operation.get_key(name, "categories") or "").replace(":", " ").split(),
        "arguments": [Parameter(spec).describe() for spec in Gegl.Operation.list_properties(name)],
    }


def configure(effect: Any, properties: dict[str, Any]) -> None:
    config = effect.get_config()
    known = {spec.name: Parameter(spec) for spec in config.list_properties()}
    for name, value in properties.items():
        if name not in known:
            raise ValueError(f"it has no property {name}")
        known[name].assign(config, value)
    effect.update()


def add_filter(step: Step, drawable: Any, name: str) -> Any:
    try:
        effect = Gimp.DrawableFilter.new(drawable, step["name"], name)
    except TypeError:
        raise ValueError(Gimp.get_pdb().get_last_error()) from None
    try:
        configure(effect, step.get("named", {}))
        (drawable.append_filter if step["op"] == "append_filter" else drawable.merge_filter)(effect)
        if Gimp.get_pdb().get_last_status() != Gimp.PDBStatusType.SUCCESS:
            raise ValueError(Gimp.get_pdb().get_last_error())
    except Exception:
        effect.delete()
        raise
    return effect


def resolve(value: Any, outcomes: list[Any]) -> Any:
    """Replace each reference to an earlier step with its result."""
    if isinstance(value, list):
        return [resolve(item, outcomes) for item in value]
    if isinstance(value, dict) and "step" in value:
        result = outcomes[value["step"]]["values"][value["result"]]
        return -1 if result is None else result
    return value


class Steps:
    """Carries out batches."""

    def __init__(self, window: Window) -> None:
        self.window = window

    def run(
        self, steps: list[Step], received: list[bytes], deferred: list[Call], cancelled: Callable[[], bool]
    ) -> tuple[list[Any], list[list[bytes]]]:
        """Return the outcome of each step that was tried, and the pixels that were read."""
        outcomes: list[Any] = []
        read: list[list[bytes]] = []
        for step in steps:
            if cancelled():
                break
            try:
                args = resolve(step.get("args", []), outcomes)
                if "named" in step:
                    step["named"] = {name: resolve(value, outcomes) for name, value in step["named"].items()}
                values = self.transfer(step, args, received, read) if "raster" in step else self.perform(step, args, deferred)
                outcomes.append({"values": values})
            except Exception as error:  # noqa: BLE001 - whatever it is, Easel must hear which step failed.
                outcomes.append({"failed": True, "reason": str(error)})
                if not step.get("optional"):
                    break
        return outcomes, read

    def perform(self, step: Step, args: list[Any], deferred: list[Call]) -> list[Any]:
        match step["op"]:
            case "call":
                return procedure(step["name"]).run(args, step.get("named", {}))
            case "defer":
                deferred.append((step["name"], args))
            case "settle":
                deferred.clear()
            case "profile":
                profile = find(Gimp.Image.__gtype__, args[0]).get_color_profile()
                return [list(profile.get_icc_profile()) if profile else []]
            case "append_filter":
                return [add_filter(step, find(Gimp.Drawable.__gtype__, args[0]), args[1]).get_id()]
            case "merge_filter":
                add_filter(step, find(Gimp.Drawable.__gtype__, args[0]), args[1])
            case "describe":
                return [describe(step["name"])]
            case "active_image":
                return [encode(each) for each in self.window.active()]
            case _:
                raise LookupError("this plug-in is older than Easel; run easel install gimp")
        return []

    def transfer(self, step: Step, args: list[Any], received: list[bytes], read: list[list[bytes]]) -> list[Any]:
        raster = Raster(step["raster"])
        if step["op"] == "new_layer":
            return [raster.new_layer(find(Gimp.Image.__gtype__, args[0]), args[1], received.pop(0)).get_id()]
        drawable = find(Gimp.Drawable.__gtype__, args[0])
        if step["op"] == "read_pixels":
            read.append(raster.read(drawable))
        else:
            raster.write(drawable, received.pop(0))
        return []

    def abandon(self, deferred: list[Call]) -> None:
        for name, args in reversed(deferred):
            with contextlib.suppress(Exception):
                procedure(name).run(args, {})
