"""Runs the worker on SAM 3's own code, shrunk and with random weights, which it first saves as a checkpoint.

    python tiny_sam3.py CHECKPOINT [offload]

With "offload", the weights are offloaded although they are on the CPU, which tries the hooks without a GPU.
"""

import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1]))
worker: Any = import_module("sam3_worker")
builder: Any = import_module("sam3.model_builder")
torch = import_module("torch")


def shrink(name: str, **smaller: object) -> None:
    make = getattr(builder, name)
    setattr(builder, name, lambda **settings: make(**{**settings, **smaller}))


shrink("ViT", img_size=112, embed_dim=32, depth=2, num_heads=2, global_att_blocks=(1,), window_size=4)
shrink("VETextEncoder", width=32, heads=2, layers=2)
shrink("TransformerEncoderFusion", num_layers=1)
shrink("TransformerDecoder", num_layers=1, num_queries=12, resolution=112)
shrink("SequenceGeometryEncoder", num_layers=1)


def make_model() -> Any:
    checkpoint = Path(sys.argv[1])
    is_new = not checkpoint.exists()
    checkpoint.touch()
    model = worker.Sam3(checkpoint)
    model.processors.Sam3Processor = partial(model.processors.Sam3Processor, resolution=112)
    if is_new:
        torch.manual_seed(1)
        with model.on_device():
            tiny = builder.build_sam3_image_model(device="cpu", load_from_HF=False)
        # The package leaves these uninitialised, for a checkpoint to fill.
        text = tiny.backbone.language_backbone.encoder
        for weight in (text.positional_embedding, text.text_projection):
            torch.nn.init.normal_(weight)
        torch.save({f"detector.{key}": value for key, value in tiny.state_dict().items()}, checkpoint)
    if "offload" in sys.argv:
        load = model.load
        model.load = lambda _placement, budget: load(worker.Placement("cpu", "float32", offloaded=True), budget)
    return model


worker.serve(make_model)
