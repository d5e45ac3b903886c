"""Times PyTorch on the work that a bundle has timed.

Usage: bin/run >times.tsv && python3 bin/beside_pytorch.py times.tsv
"""

import argparse
import importlib
import json
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

torch = importlib.import_module("torch")
functional = torch.nn.functional

TURNS = 9
CALLS_IN_TURN = 10

PEERS: dict[str, Callable[..., Any]] = {
    "matmul": torch.matmul,
    # Its results are rounded to float16, so it writes half as much.
    "matmul_f16": torch.matmul,
    "matmul_i8": torch._int_mm,
    "dense_gelu": lambda x, w, bias: functional.gelu(functional.linear(x, w, bias)),
    "attention": lambda *qkv: functional.scaled_dot_product_attention(*(x[None] for x in qkv)),
    "conv2d": lambda x, w: functional.conv2d(x[None], w, padding=1),
    "depthwise": lambda x, w: functional.conv2d(x[None], w[:, None], padding=1, groups=len(w)),
    "gemv": torch.mv,
    "softmax": lambda x: x.softmax(-1),
    "layer_norm": lambda x, gamma, beta: functional.layer_norm(x, gamma.shape, gamma, beta),
    "blur": lambda x: functional.avg_pool2d(x[None], 3, stride=1),
    "transpose": lambda x: x.T.contiguous(),
}


def resnet50() -> Any:
    """With no normalizations, since the bundle's has them folded into its convolutions."""
    nn = torch.nn

    def convolution(start: int, end: int, size: int, stride: int = 1) -> Any:
        return nn.Conv2d(start, end, size, stride, size // 2)

    class Block(nn.Module):  # type: ignore[name-defined,misc]
        def __init__(self, channels: int, width: int, stride: int) -> None:
            super().__init__()
            self.main = nn.Sequential(
                *(convolution(channels, width, 1), nn.ReLU(inplace=True)),
                *(convolution(width, width, 3, stride), nn.ReLU(inplace=True)),
                convolution(width, 4 * width, 1),
            )
            is_same = channels == 4 * width
            self.side = nn.Identity() if is_same else convolution(channels, 4 * width, 1, stride)

        def forward(self, x: Any) -> Any:
            return self.main(x).add_(self.side(x)).relu_()

    layers, channels = [convolution(3, 64, 7, 2), nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)], 64
    for stage, blocks in enumerate([3, 4, 6, 3]):
        for block in range(blocks):
            layers.append(Block(channels, 64 << stage, 2 if stage > 0 and block == 0 else 1))
            channels = 256 << stage
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, 1000))


def bert() -> Any:
    layer = torch.nn.TransformerEncoderLayer(768, 12, 3072, activation="gelu", batch_first=True)
    return torch.nn.TransformerEncoder(layer, 12)


MODELS: dict[str, Callable[[], Any]] = {"resnet50": resnet50, "bert": bert, "bert_f16": bert}


def milliseconds(call: Callable[[], Any], device: str) -> float:
    turns = []
    for _ in range(TURNS):
        start = time.perf_counter()
        for _ in range(CALLS_IN_TURN):
            call()
        getattr(torch, device).synchronize()
        turns.append((time.perf_counter() - start) * 1e3 / CALLS_IN_TURN)
    return statistics.median(turns)


def random_tensor(description: str, device: str) -> Any:
    """From such as "float32[7, 19]"."""
    kind, shape = description.split("[")
    values = torch.rand(json.loads(f"[{shape}"), device=device) * 4
    return values.to(getattr(torch, kind.replace("uint32", "int32")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("times", type=Path)
    parser.add_argument("--device", default="cuda", choices=["cuda", "cpu"])
    options = parser.parse_args()
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    torch.set_grad_enabled(False)

    source = torch.rand(1 << 26, device=options.device)
    copy = partial(torch.empty_like(source).copy_, source)
    bytes_per_ms = 2 * source.nbytes / milliseconds(copy, options.device)
    print(f"A copy moves {bytes_per_ms / 1e6:.0f} GB/s.\n")
    print("| Kernel | Default, ms | Best, ms | Which | PyTorch, ms | × PyTorch | Of a copy |")
    print("|---|--:|--:|---|--:|--:|--:|")
    rows = [line.split("\t") for line in options.times.read_text().splitlines()]
    for kernel, _, default, *described in (row for row in rows if row[1] == "default"):
        best, label = min((float(row[2]), row[1]) for row in rows if row[0] == kernel)
        tensors = [random_tensor(each, options.device) for each in described]
        peer = " | "
        if kernel in PEERS:
            theirs = milliseconds(partial(PEERS[kernel], *tensors[:-1]), options.device)
            peer = f"{theirs:.3g} | {theirs / float(default):.2f}"
        share = sum(each.nbytes for each in tensors) / float(default) / bytes_per_ms
        print(f"| {kernel} | {float(default):.3g} | {best:.3g} | {label} | {peer} | {share:.0%} |")

    print("\n| Model | Tenon, ms | Eager PyTorch, ms | × PyTorch |\n|---|--:|--:|--:|")
    for model, _, ours, data in (row for row in rows if row[1] == "model"):
        peer = " | "
        if model in MODELS:
            x = random_tensor(data, options.device)
            theirs = milliseconds(partial(MODELS[model]().to(x).eval(), x), options.device)
            peer = f"{theirs:.3g} | {theirs / float(ours):.2f}"
        print(f"| {model} | {float(ours):.3g} | {peer} |")


if __name__ == "__main__":
    main()
