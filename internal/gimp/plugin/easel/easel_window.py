"""What only GIMP's window knows. Outside Windows and macOS it offers its actions on D-Bus."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from gi.repository import Gimp, Gio, GLib, GObject  # type: ignore[import-not-found]

BUS_NAME = "org.gimp.GIMP.UI"
BUS_PATH = "/org/gimp/GIMP"
# A probe that timed out could still run. Easel decides how long to wait.
NO_TIMEOUT = GLib.MAXINT32
OPENING_SECONDS = 60
BUS_SECONDS = 3


class Window:
    """No procedure tells the active image or display, but an action is handed them: so the plug-in registers two."""

    def __init__(self, plug_in: Any, run: str) -> None:
        self.plug_in = plug_in
        self.exists = Gimp.icon_theme_dir() is not None
        self.on_bus = self.exists and sys.platform not in ("win32", "darwin")
        self.bus: Any = None
        self.answer: Any = None
        self.probes = {what: f"easel-active-{what}-{run}" for what in ("image", "display")}
        if self.on_bus:
            self.register("image", Gimp.Procedure.add_image_argument)
            self.register("display", Gimp.Procedure.add_display_argument)

    def register(self, what: str, add_argument: Callable[..., None]) -> None:
        # With a run mode before its argument, GIMP would store a probe's last values in the profile, and put it in
        # place of the user's filter under Repeat Last.
        probe = Gimp.Procedure.new(self.plug_in, self.probes[what], Gimp.PDBProcType.TEMPORARY, self.probed)
        probe.set_menu_label(f"Tell Easel the active {what}")
        probe.set_sensitivity_mask(Gimp.ProcedureSensitivityMask.ALWAYS)
        add_argument(probe, "active", "Active", None, True, GObject.ParamFlags.READWRITE)
        # GIMP 3.0.4 looks at the argument after the image even if there is none, and can crash.
        probe.add_boolean_argument("unused", "Unused", None, False, GObject.ParamFlags.READWRITE)
        self.plug_in.add_temp_procedure(probe)

    def probed(self, procedure: Any, config: Any, *_unused: Any) -> Any:
        self.answer = config.get_property("active")
        return procedure.new_return_values(Gimp.PDBStatusType.SUCCESS, None)

    def send(self, method: str, signature: str, *args: Any) -> Any:
        self.bus = self.bus or Gio.bus_get_sync(Gio.BusType.SESSION, None)
        flags = Gio.DBusCallFlags.NO_AUTO_START
        parameters = GLib.Variant(signature, args)
        return self.bus.call_sync(BUS_NAME, BUS_PATH, "org.gtk.Actions", method, parameters, None, flags, NO_TIMEOUT)

    def enabled(self, action: str) -> bool:
        return bool(self.send("Describe", "(s)", action).unpack()[0][0])

    def trigger(self, action: str) -> None:
        self.send("Activate", "(sava{sv})", action, [], {})

    def reachable(self) -> bool:
        """Tell whether this GIMP owns the bus name. Any other lacks the probes, whose names are unique."""
        try:
            return self.on_bus and self.enabled(self.probes["image"])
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

    def ask(self, what: str) -> Any:
        self.answer = None
        # GIMP replies only once the probe has run. No call of ours may be under way then: libgimp would swap its
        # reply with one of the probe's.
        with ThreadPoolExecutor(1) as pool:
            sent = pool.submit(self.trigger, self.probes[what])
            while not sent.done():
                self.plug_in.persistent_process(1)
            sent.result()
        return self.answer

    def active(self) -> list[Any]:
        """Return the image in front and its display."""
        image = self.ask("image")
        return [image, image and self.ask("display")]
