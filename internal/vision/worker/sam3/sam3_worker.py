"""A vision worker for Easel that runs Meta's SAM 3: words and boxes in, separate instances out.

    python sam3_worker.py CHECKPOINT

It needs PyTorch and the sam3 package from https://github.com/facebookresearch/sam3, and downloads nothing. To write
a worker for another model, keep all but the class Sam3. The protocol is in Easel's docs/vision-protocol.md.
"""

# PyTorch has no one type for "this cannot run here", and every failure must become an answer.
# ruff: noqa: BLE001

from __future__ import annotations

import base64
import gc
import io
import json
import os
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import IO, Any, Protocol

PROTOCOL = 1

Message = dict[str, Any]


class RefusalError(Exception):
    """An error that Easel passes on, after which the worker carries on."""

    def __init__(self, code: str, message: str, hint: str) -> None:
        super().__init__(message)
        self.body = {"code": code, "message": message, "hint": hint}


@dataclass(frozen=True)
class Placement:
    """Where a model is, and in which precision."""

    device: str
    precision: str
    offloaded: bool = False


class Model(Protocol):
    """What the worker needs of a model."""

    name: str
    serves: list[str]

    def probe_gpu(self, precision: str) -> tuple[str, int]:
        """Compute on the GPU, or raise. Return the precision to use there, and the free megabytes."""

    def need_mb(self, placement: Placement) -> int:
        """Estimate the GPU memory that a placement takes."""

    def load(self, placement: Placement, budget_mb: int) -> None:
        """Load the model afresh, and run a self-test on it."""

    def segment(self, picture: bytes, request: Message) -> list[tuple[float, bytes]]:
        """Return scores and 8-bit grey PNGs of the picture's size, best first."""

    def is_out_of_memory(self, error: Exception) -> bool:
        """Tell whether a smaller placement might succeed."""

    def peaks(self) -> Message:
        """Return peak_mb and peak_gpu_mb, where they are known."""


class Worker:
    """Answers Easel's questions, and keeps the model in the best place that works."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.hello: Message = {}
        self.picture = b""
        self.budget_mb = 0
        # The first is in use. The others are what the settings allow it to fall back to.
        self.placements: list[Placement] = []
        self.reasons: list[str] = []

    def answer(self, question: Message) -> Message:
        if "hello" in question:
            self.hello = question["hello"]
        if not self.placements:
            # At the start, or again after every placement has failed.
            self.plan()
            self.settle()
        if "hello" in question:
            return {"protocol": PROTOCOL, "serves": self.model.serves, **self.report()}
        if "picture" in question:
            self.picture = base64.b64decode(question["picture"])
            return {}
        found = self.segment(question["segment"])
        candidates = [{"score": score, "mask": base64.b64encode(mask).decode()} for score, mask in found]
        return {"candidates": candidates, **self.report()}

    def plan(self) -> None:
        device, offload, precision = self.hello["device"], self.hello["offload"], self.hello["precision"]
        self.reasons = []
        if device == "cpu":
            self.reasons.append("the settings choose the CPU")
        else:
            try:
                on_gpu, free_mb = self.model.probe_gpu(precision)
            except Exception as error:
                self.reasons.append(f"CUDA does not work: {summary(error)}")
            else:
                self.budget_mb = free_mb - self.hello["reserve_mb"]
                for offloaded in {"auto": [False, True], "none": [False], "sequential": [True]}[offload]:
                    self.consider(Placement("cuda", on_gpu, offloaded))
        if device != "cuda" and offload != "sequential":
            self.placements.append(Placement("cpu", "float32" if precision == "auto" else precision))

    def consider(self, placement: Placement) -> None:
        need_mb = self.model.need_mb(placement)
        if need_mb <= self.budget_mb:
            self.placements.append(placement)
        else:
            self.reasons.append(f"{label(placement)} needs about {need_mb} MB, and {self.budget_mb} are to spare")

    def settle(self) -> None:
        """Load the model in the first placement where it passes its self-test."""
        while self.placements:
            try:
                return self.model.load(self.placements[0], self.budget_mb)
            except RefusalError:
                raise
            except Exception as error:
                self.give_up(error)
        hint = "Ask the user to set vision_device, vision_offload and vision_precision to auto, or to free GPU memory."
        raise RefusalError("MODEL_UNAVAILABLE", f"{self.model.name} cannot run: {'; '.join(self.reasons)}", hint)

    def give_up(self, error: Exception) -> None:
        self.reasons.append(f"{label(self.placements.pop(0))} failed: {summary(error)}")

    def segment(self, request: Message) -> list[tuple[float, bytes]]:
        while True:
            try:
                return self.model.segment(self.picture, request)
            except Exception as error:
                if not self.model.is_out_of_memory(error):
                    raise
                if len(self.placements) == 1:
                    hint = "Ask the user to free memory, or to set vision_device and vision_offload to auto."
                    raise RefusalError("LIMIT_EXCEEDED", f"memory ran out: {summary(error)}", hint) from None
                self.give_up(error)
            # Only out here has the error let go of the tensors in its frames.
            self.settle()

    def report(self) -> Message:
        reason = "; ".join(self.reasons) or "the model fits and ran there"
        return {"model": self.model.name, "placement": {**vars(self.placements[0]), "reason": reason, **self.model.peaks()}}


def label(placement: Placement) -> str:
    return "offloading" if placement.offloaded else placement.device


def summary(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:160]


def serve(make_model: Callable[[], Model]) -> None:
    """Answer until the input ends."""
    # Libraries print, from C too. Only this copy of the descriptor still leads to Easel.
    answers: IO[str] = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    worker = None
    for line in sys.stdin.buffer:
        question = json.loads(line)
        try:
            worker = worker or Worker(make_model())
            answer = worker.answer(question)
        except RefusalError as refusal:
            answer = {"error": refusal.body}
        except Exception as error:
            traceback.print_exc()
            answer = {"error": {"code": "PROGRAM_FAILED", "message": f"{type(error).__name__}: {summary(error)}"}}
        print(json.dumps({"id": question["id"], **answer}), file=answers, flush=True)


class Sam3:
    """SAM 3's image model."""

    name = "sam3"

    def __init__(self, checkpoint: Path) -> None:
        if not checkpoint.is_file():
            hint = "Ask the user to get sam3.pt from https://huggingface.co/facebook/sam3, and to name it in vision_worker."
            raise RefusalError("MODEL_UNAVAILABLE", f"the checkpoint {checkpoint} is not a file", hint)
        try:
            self.torch = import_module("torch")
            self.pillow = import_module("PIL.Image")
            self.builder = import_module("sam3.model_builder")
            self.processors = import_module("sam3.model.sam3_image_processor")
        except ImportError as error:
            hint = f"Ask the user to install SAM 3 and what it imports for {sys.executable}."
            raise RefusalError("MODEL_UNAVAILABLE", summary(error), hint) from error
        self.serves = ["words", "box"]
        self.checkpoint = checkpoint
        self.placement = Placement("cpu", "float32")
        self.processor: Any = None
        # The picture that was last embedded, and what the processor made of it.
        self.picture = b""
        self.state: Message = {}

    def probe_gpu(self, precision: str) -> tuple[str, int]:
        cuda = self.torch.cuda
        if precision == "auto":
            precision = "bfloat16" if cuda.get_device_capability()[0] >= 8 else "float32"
        # A build of PyTorch can see a GPU for which it has no kernels.
        ones = self.torch.ones(8, 8, device="cuda", dtype=getattr(self.torch, precision))
        if (ones @ ones).sum().item() != 512:
            raise ArithmeticError("a product came out wrong")
        return precision, cuda.mem_get_info()[0] >> 20

    def need_mb(self, placement: Placement) -> int:
        workspace_mb = 1500
        return workspace_mb if placement.offloaded else workspace_mb + (self.checkpoint.stat().st_size >> 20)

    def load(self, placement: Placement, budget_mb: int) -> None:
        self.placement, self.processor, self.picture, self.state = placement, None, b"", {}
        gc.collect()
        cuda = self.torch.cuda
        cuda.empty_cache()
        if placement.device == "cuda":
            cuda.set_per_process_memory_fraction(min((budget_mb << 20) / cuda.mem_get_info()[1], 1.0))
        with self.on_device():
            model = self.builder.build_sam3_image_model(device="cpu", load_from_HF=False).requires_grad_(False)
        self.load_weights(model)
        if placement.offloaded:
            self.offload(model, placement.device)
        else:
            model.to(placement.device)
        self.processor = self.processors.Sam3Processor(model, device=placement.device)
        self.self_test()

    def load_weights(self, model: Any) -> None:
        # The package's own loader only prints what is missing, and would leave a model that answers at random.
        try:
            saved = self.torch.load(self.checkpoint, map_location="cpu", weights_only=True)
            weights = {key.removeprefix("detector."): value for key, value in saved.get("model", saved).items()}
            problem = next((f"it lacks {key}" for key in model.load_state_dict(weights, strict=False).missing_keys), "")
        except Exception as error:
            problem = summary(error)
        if problem:
            message = f"{self.checkpoint} is not a checkpoint of this SAM 3: {problem}"
            raise RefusalError("MODEL_UNAVAILABLE", message, "Ask the user to download sam3.pt again.")

    def offload(self, model: Any, device: str) -> None:
        """Keep each block of the two large towers in main memory, and on the device only while it runs."""
        backbone = model.backbone
        blocks = [*backbone.vision_backbone.trunk.blocks, *backbone.language_backbone.encoder.transformer.resblocks]
        homes = {weight: weight.data for block in blocks for weight in block.parameters()}

        def fetch(block: Any, _inputs: object) -> None:
            for weight in block.parameters():
                weight.data = homes[weight].to(device)

        def drop(block: Any, *_: object) -> None:
            for weight in block.parameters():
                weight.data = homes[weight].new_empty(0)

        for block in blocks:
            drop(block)
            block.register_forward_pre_hook(fetch)
            block.register_forward_hook(drop, always_call=True)
        model.to(device)

    def on_device(self) -> Any:
        """Return a context that takes the package's fixed "cuda" for the placement's device, and pins no memory."""
        torch, device = self.torch, self.placement.device

        def call(_mode: object, function: Any, _types: object, args: Any = (), kwargs: Any = None) -> Any:
            if function is torch.Tensor.pin_memory:
                return args[0]
            if kwargs and kwargs.get("device") == "cuda":
                kwargs = {**kwargs, "device": device}
            return function(*args, **(kwargs or {}))

        return type("OnDevice", (torch.overrides.TorchFunctionMode,), {"__torch_function__": call})()

    def self_test(self) -> None:
        # A threshold below zero keeps every instance, so that masks are made whatever the model thinks of the picture.
        picture = self.encode(self.pillow.new("RGB", (64, 48), "red"))
        if not self.segment(picture, {"prompt": "red", "box": [0, 0, 64, 48], "threshold": -1, "max_instances": 1}):
            raise ArithmeticError("the self-test gave scores that are not numbers")

    def segment(self, picture: bytes, request: Message) -> list[tuple[float, bytes]]:
        torch, place = self.torch, self.placement
        # A cache of converted weights would undo offloading.
        reduced = place.precision != "float32"
        precision = torch.autocast(place.device, getattr(torch, place.precision), reduced, cache_enabled=False)
        with self.on_device(), precision:
            if picture != self.picture:
                self.picture, self.state = b"", {}
                self.state = self.processor.set_image(self.pillow.open(io.BytesIO(picture)).convert("RGB"))
                self.picture = picture
            state = self.state
            self.processor.reset_all_prompts(state)
            self.processor.set_confidence_threshold(request.get("threshold", 0.5))
            if "prompt" in request:
                self.processor.set_text_prompt(request["prompt"], state)
            if "box" in request:
                width, height = state["original_width"], state["original_height"]
                left, top, right, bottom = request["box"]
                box = [(left + right) / 2 / width, (top + bottom) / 2 / height, (right - left) / width, (bottom - top) / height]
                self.processor.add_geometric_prompt(box, True, state)
        found = []
        for i in self.choose(request):
            # Despite its name, this holds probabilities.
            mask = (state["masks_logits"][i, 0].float().logit() * request.get("slope", 16)).sigmoid()
            found.append((state["scores"][i].item(), self.encode(self.pillow.fromarray((mask * 255).round().byte().cpu().numpy()))))
        return found

    def choose(self, request: Message) -> list[int]:
        """Return the instances to report, best first."""
        order = self.state["scores"].argsort(descending=True)
        if "box" in request:
            # SAM 3 takes a box for an example, and finds its like everywhere. Easel means the thing in the box.
            left, top, right, bottom = request["box"]
            boxes = self.state["boxes"][order]
            x, y = (boxes[:, 0] + boxes[:, 2]) / 2, (boxes[:, 1] + boxes[:, 3]) / 2
            order = order[(x >= left) & (x <= right) & (y >= top) & (y <= bottom)]
        return list(order[: request["max_instances"]].tolist())

    @staticmethod
    def encode(image: Any) -> bytes:
        png = io.BytesIO()
        image.save(png, "PNG", compress_level=1)
        return png.getvalue()

    def is_out_of_memory(self, error: Exception) -> bool:
        return isinstance(error, (MemoryError, self.torch.OutOfMemoryError))

    def peaks(self) -> Message:
        peaks = {"peak_gpu_mb": self.torch.cuda.max_memory_reserved() >> 20} if self.placement.device == "cuda" else {}
        if sys.platform != "win32":
            resource = import_module("resource")
            peaks["peak_mb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
        return peaks


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python sam3_worker.py CHECKPOINT")
    serve(lambda: Sam3(Path(sys.argv[1])))
