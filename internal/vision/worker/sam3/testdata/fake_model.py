"""Runs the worker, with only the standard library, around a model whose GPU is make-believe.

    python fake_model.py FREE_MB [WHERE:WHEN...]

FREE_MB is "none" for no GPU. Memory runs out at each WHERE (cuda, offloading, cpu) and WHEN (load, segment).
"""

import os
import struct
import sys
import zlib
from importlib import import_module
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1]))
worker: Any = import_module("sam3_worker")


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


class Fake:
    """Needs 1000 MB, or 200 when offloaded, and finds the first row of any picture."""

    def __init__(self) -> None:
        self.name, self.serves, self.where = "fake", ["words", "box"], ""

    def probe_gpu(self, _precision: str) -> tuple[str, int]:
        if sys.argv[1] == "none":
            raise RuntimeError("no kernel image is available")
        return "float16", int(sys.argv[1])

    def need_mb(self, placement: Any) -> int:
        return 200 if placement.offloaded else 1000

    def load(self, placement: Any, _budget_mb: int) -> None:
        self.where = worker.label(placement)
        print("Chatter from Python", flush=True)
        os.write(1, b"Chatter from C\n")
        self.spend("load")

    def spend(self, when: str) -> None:
        if f"{self.where}:{when}" in sys.argv:
            raise MemoryError("out of memory")

    def segment(self, picture: bytes, request: dict[str, Any]) -> list[tuple[float, bytes]]:
        self.spend("segment")
        if request.get("prompt") != "рыжая лиса":
            raise ValueError("no such thing")
        width, height = struct.unpack(">II", picture[16:24])
        rows = b"\0" + b"\xff" * width + bytes((width + 1) * (height - 1))
        header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
        return [(0.75, picture[:8] + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b""))]

    def is_out_of_memory(self, error: Exception) -> bool:
        return isinstance(error, MemoryError)

    def peaks(self) -> dict[str, int]:
        return {"peak_mb": 7}


worker.serve(Fake)
