#!/usr/bin/env python3
"""Easel's plug-in. It starts with GIMP and carries out the calls that Easel sends it."""

import os
import secrets
import sys
from pathlib import Path
from typing import Any

import gi  # type: ignore[import-not-found]

gi.require_version("Babl", "0.1")
gi.require_version("Gegl", "0.4")
gi.require_version("Gimp", "3.0")

from gi.repository import Gegl, Gimp, GLib  # type: ignore[import-not-found]

from easel_server import Server
from easel_steps import Steps
from easel_window import Window

RUN_PARASITE = "easel-run"


def run_identity() -> str:
    """Name this run of GIMP, in a parasite so that a Script-Fu client finds the same name."""
    if RUN_PARASITE not in Gimp.get_parasite_list():
        name = secrets.token_hex(4).encode()
        Gimp.attach_parasite(Gimp.Parasite.new(RUN_PARASITE, 0, list(name + b"\0")))
    return bytes(Gimp.get_parasite(RUN_PARASITE).get_data()).rstrip(b"\0").decode()


class Easel(Gimp.PlugIn):  # type: ignore[misc]
    """A persistent procedure with no arguments, which GIMP runs as it starts."""

    def do_query_procedures(self) -> list[str]:
        return ["extension-easel"]

    def do_set_i18n(self, _name: str) -> bool:
        return False

    def do_create_procedure(self, name: str) -> Any:
        procedure = Gimp.Procedure.new(self, name, Gimp.PDBProcType.PERSISTENT, self.serve)
        procedure.set_documentation("Lets Easel edit the open images", None, None)
        return procedure

    def serve(self, procedure: Any, *_unused: Any) -> Any:
        Gegl.init(None)
        owner = os.environ.get("EASEL_OWNED_GIMP")
        # Failures go back to Easel, and open no dialog.
        self.set_pdb_error_handler(Gimp.PDBErrorHandler.PLUGIN)
        run = run_identity()
        window = Window(self, run)

        def describe() -> dict[str, Any]:
            return {
                "version": Gimp.version(),
                "run": run,
                "window": window.exists,
                "actions": window.reachable(),
            }

        server = Server(Steps(window), describe)
        window.when_open(lambda: server.listen(Path(Gimp.directory()) / "easel", run, owner))
        procedure.persistent_ready()
        self.persistent_enable()
        GLib.MainLoop().run()


Gimp.main(Easel.__gtype__, sys.argv)
