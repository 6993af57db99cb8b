"""Exact pixels, in and out of drawables."""

from collections.abc import Iterator
from typing import Any

from gi.repository import Babl, Gegl, Gimp  # type: ignore[import-not-found]

# Introspection counts an array's length in 32 bits, so pixels go in strips.
STRIP_BYTES = 1 << 24


class Raster:
    """A rectangle and a layout."""

    def __init__(self, fields: dict[str, Any]) -> None:
        low, high, layout = fields["Rect"]["Min"], fields["Rect"]["Max"], fields["Layout"]
        self.x: int = low["X"]
        self.y: int = low["Y"]
        self.width: int = high["X"] - self.x
        self.height: int = high["Y"] - self.y
        self.gray: bool = layout["Gray"]
        self.alpha: bool = layout["Alpha"]
        self.depth: int = layout["Depth"]
        self.row_bytes = self.width * ((1 if self.gray else 3) + self.alpha) * self.depth // 8

    def strips(self, drawable: Any) -> Iterator[Any]:
        if min(self.x, self.y, drawable.get_width() - self.x - self.width, drawable.get_height() - self.y - self.height) < 0:
            raise ValueError("the rectangle reaches outside the drawable")
        rows = max(1, STRIP_BYTES // self.row_bytes)
        for top in range(0, self.height, rows):
            yield Gegl.Rectangle.new(self.x, self.y + top, self.width, min(rows, self.height - top))

    def format(self, drawable: Any) -> str:
        """Name the format that converts neither a layer's colour space nor a mask's values."""
        native = drawable.get_format()
        model = "Y'" if self.gray else "R'G'B'"
        if isinstance(drawable, Gimp.Channel):
            model = Babl.get_name(native).split()[0]
        encoding = f"{model}{'A' * self.alpha} u{self.depth}"
        return str(Babl.get_name(Babl.format_with_space(encoding, native)))

    def read(self, drawable: Any) -> list[bytes]:
        buffer, name = drawable.get_buffer(), self.format(drawable)
        return [buffer.get(strip, 1.0, name, Gegl.AbyssPolicy.NONE) for strip in self.strips(drawable)]

    def fill(self, drawable: Any, buffer: Any, data: bytes) -> None:
        name = self.format(drawable)
        for strip in self.strips(drawable):
            start = (strip.y - self.y) * self.row_bytes
            buffer.set(strip, name, data[start : start + strip.height * self.row_bytes])
        buffer.flush()

    def write(self, drawable: Any, data: bytes) -> None:
        """Write by way of the shadow buffer, since only that makes an undo step."""
        shadow = drawable.get_shadow_buffer()
        if (self.width, self.height) != (drawable.get_width(), drawable.get_height()):
            source = drawable.get_buffer()
            source.copy(source.get_extent(), Gegl.AbyssPolicy.NONE, shadow, source.get_extent())
        self.fill(drawable, shadow, data)
        if not drawable.merge_shadow(True):
            raise ValueError(Gimp.get_pdb().get_last_error())
        drawable.free_shadow()
        drawable.update(self.x, self.y, self.width, self.height)

    def new_layer(self, image: Any, name: str, data: bytes) -> Any:
        kind = Gimp.ImageType(2 * self.gray + self.alpha)
        layer = Gimp.Layer.new(image, name, self.width, self.height, kind, 100.0, Gimp.LayerMode.NORMAL)
        if layer is None:
            raise ValueError(Gimp.get_pdb().get_last_error())
        self.x = self.y = 0
        self.fill(layer, layer.get_buffer(), data)
        return layer
