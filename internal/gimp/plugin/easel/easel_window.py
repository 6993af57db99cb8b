"""What only GIMP's window knows or does. Outside Windows and macOS it offers its actions on D-Bus."""

import sys
import time
from collections.abc import Callable
from typing import Any

from gi.repository import Gimp, Gio, GLib, GObject

BUS_NAME = "org.gimp.GIMP.UI"
BUS_PATH = "/org/gimp/GIMP"
TIMEOUT_MS = 30_000
OPENING_SECONDS = 60
BUS_SECONDS = 3


class Window:
    """No procedure tells the active image, but an action is handed it: so the plug-in registers one."""

    def __init__(self, plug_in: Any, run: str) -> None:
        self.exists = Gimp.icon_theme_dir() is not None
        self.probe = f"easel-active-image-{run}"
        self.answer: list[Any] | None = None
        self.on_bus = self.exists and sys.platform not in ("win32", "darwin")
        if not self.on_bus:
            return
        probe = Gimp.Procedure.new(plug_in, self.probe, Gimp.PDBProcType.TEMPORARY, self.probed)
        probe.set_menu_label("Tell Easel the Active Image")
        probe.set_sensitivity_mask(Gimp.ProcedureSensitivityMask.ALWAYS)
        flags = GObject.ParamFlags.READWRITE
        probe.add_enum_argument("run-mode", "Run mode", None, Gimp.RunMode, Gimp.RunMode.NONINTERACTIVE, flags)
        # Were the image second, GIMP would take this for a filter, and Repeat Last would forget the user's.
        probe.add_display_argument("display", "Display", None, True, flags)
        probe.add_image_argument("image", "Image", None, True, flags)
        plug_in.add_temp_procedure(probe)

    def probed(self, procedure: Any, config: Any, *_unused: Any) -> Any:
        self.answer = [config.get_property("image"), config.get_property("display")]
        return procedure.new_return_values(Gimp.PDBStatusType.SUCCESS, None)

    def send(self, method: str, signature: str, *args: Any) -> Any:
        bus = Gio.bus_get_sync(Gio.BusType.SESSION, None)
        flags = Gio.DBusCallFlags.NO_AUTO_START
        parameters = GLib.Variant(signature, args)
        return bus.call_sync(BUS_NAME, BUS_PATH, "org.gtk.Actions", method, parameters, None, flags, TIMEOUT_MS, None)

    def enabled(self, action: str) -> bool:
        return bool(self.send("Describe", "(s)", action).unpack()[0][0])

    def reachable(self) -> bool:
        """Tell whether this GIMP owns the bus name. Any other lacks the probe, whose name is unique."""
        try:
            return self.on_bus and self.enabled(self.probe)
        except GLib.Error:
            return False

    def when_open(self, then: Callable[[], None]) -> None:
        """Wait for a window that is still starting, or the first client would hear that it has no actions."""
        deadline = time.monotonic() + OPENING_SECONDS

        def poll() -> bool:
            nonlocal deadline
            # Messages go to the console until the window is up.
            if Gimp.message_get_handler() != Gimp.MessageHandlerType.CONSOLE:
                deadline = min(deadline, time.monotonic() + BUS_SECONDS)
            if self.on_bus and not self.reachable() and time.monotonic() < deadline:
                return True
            then()
            return False

        GLib.timeout_add(100 if self.on_bus else 0, poll)

    def active(self) -> list[Any]:
        """Return the image in front and its display."""
        self.answer = None
        self.send("Activate", "(sava{sv})", self.probe, [], {})
        # GIMP has asked for the probe by now, and libgimp runs it while it waits for any reply.
        Gimp.version()
        if self.answer is None:
            raise LookupError("the window did not tell its active image")
        return self.answer

    def activate(self, action: str, image: int) -> bool:
        active = self.active()[0]
        if active is None or active.get_id() != image or not self.enabled(action):
            return False
        self.send("Activate", "(sava{sv})", action, [], {})
        return True
