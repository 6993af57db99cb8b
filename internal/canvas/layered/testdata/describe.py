"""Prints what psd-tools finds in each PSD named, as one JSON list.

Pixels and blocks are given as hashes. Each file's merged image is also written beside it, as raw planes, to NAME.raw.
"""

import hashlib
import json
import logging
import sys
from pathlib import Path
from typing import Any

from psd_tools import PSDImage

Facts = dict[str, Any]


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def digest_channels(layer: Any, ids: tuple[int, ...], width: int, height: int) -> str:
    psd = layer._psd
    stored = {info.id: data for info, data in zip(layer.low_level.channel_info, layer._channels, strict=True)}
    planes = [stored[i].get_data(width, height, psd.depth, psd.version) for i in ids if i in stored and width * height > 0]
    return digest(b"".join(planes))


def describe_blocks(blocks: Any) -> dict[str, str]:
    """Hashes the blocks, apart from those that hold the layers themselves."""
    described = {}
    for key, block in (blocks or {}).items():
        name = getattr(key, "value", key).decode("latin-1")
        if name not in ("Lr16", "Mt16", "Mtrn"):
            described[name] = digest(block.tobytes())
    return described


def describe_mask(layer: Any) -> Facts | None:
    if not layer.has_mask():
        return None
    mask, stored = layer.mask, layer.low_level.mask_data
    painted = mask.has_real() or not stored.flags.user_mask_from_render
    edges = stored.parameters
    return {
        "box": mask.bbox if painted and mask.width > 0 else None,
        "beyond": mask.background_color if painted else None,
        "disabled": mask.disabled,
        "pixels": digest_channels(layer, (-3 if mask.has_real() else -2,), mask.width, mask.height) if painted else "",
        "density": edges and [edges.user_mask_density, edges.vector_mask_density],
        "feather": edges and [edges.user_mask_feather, edges.vector_mask_feather],
    }


def describe_layer(layer: Any) -> Facts:
    record = layer.low_level
    drawn = not layer.is_group() and record.width > 0 and record.height > 0
    facts = {
        "name": layer.name,
        "kind": layer.kind,
        "visible": layer.visible,
        "opacity": layer.opacity,
        "fill": layer.fill_opacity,
        "blend": layer.blend_mode.name,
        "clipped": layer.clipping,
        "ranges": digest(record.blending_ranges.tobytes()),
        "mask": describe_mask(layer),
        "blocks": describe_blocks(record.tagged_blocks),
        "effects": [type(effect).__name__ for effect in layer.effects if effect.enabled],
        "layers": [describe_layer(child) for child in layer] if layer.is_group() else [],
    }
    if drawn:
        facts["box"] = layer.bbox
        facts["pixels"] = digest_channels(layer, (-1, 0, 1, 2), record.width, record.height)
    if layer.kind == "type":
        facts["text"] = layer.text
        facts["places"] = list(layer.transform[4:])
    elif layer.kind == "smartobject":
        facts["places"] = list(layer.smart_object.transform_box or [])
    elif layer.has_vector_mask() and layer.vector_mask.paths:
        scales = layer._psd.size * 2
        facts["places"] = [share * scale for share, scale in zip(layer.vector_mask.bbox, scales, strict=True)]
    return facts


def describe(path: Path) -> Facts:
    psd = PSDImage.open(path)
    stored = psd.low_level
    if psd.color_mode.name in ("RGB", "GRAYSCALE"):
        planes = stored.image_data.get_data(stored.header)
    else:
        planes = [band.tobytes() for band in psd.topil(apply_icc=False).convert("RGB").split()]
    path.with_name(path.name + ".raw").write_bytes(b"".join(planes))
    return {
        "width": psd.width,
        "height": psd.height,
        "depth": psd.depth,
        "mode": psd.color_mode.name,
        "version": psd.version,
        "true_picture": psd.has_preview(),
        "resources": {int(key): digest(resource.tobytes()) for key, resource in psd.image_resources.items()},
        "blocks": describe_blocks(psd.tagged_blocks),
        "layers": [describe_layer(layer) for layer in psd],
    }


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    json.dump([describe(Path(name)) for name in sys.argv[1:]], sys.stdout)
