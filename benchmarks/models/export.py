"""Writes the models that compare.py takes: export.py FOLDER [NAME...]

Each becomes FOLDER/NAME/model.onnx, as PyTorch's exporter makes it, with a .npy file for each input.
A name that ends in `_traced` is by the exporter that traces, and the others by the one on Dynamo.
One that ends in `_batch8` has its inputs eight times over.
"""

import importlib
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

hub, timm, torch, transformers = map(
    importlib.import_module, ["huggingface_hub", "timm", "torch", "transformers"]
)
nn = torch.nn

Inputs = dict[str, Any]
Network = tuple[Any, Inputs]


def module_of(parts: list[Any], forward: Callable[..., Any]) -> Any:
    """A module that holds `parts`, and computes `forward` of its inputs."""
    methods = {"forward": lambda _, *inputs: forward(*inputs)}
    module = type("Network", (nn.Module,), methods)()
    module.parts = nn.ModuleList(parts)
    return module


def calibrated(network: Any, image: Any) -> Network:
    """Fresh weights leave some branches at zero, and values that fade or grow with depth."""
    for name, weights in network.named_parameters():
        if weights.dim() == 1:
            weights.data = torch.rand_like(weights) / 2 + (-0.25 if "bias" in name else 0.5)
    for part in network.modules():
        if isinstance(part, nn.BatchNorm2d):
            part.momentum = None
    with torch.no_grad():
        network.train()(torch.randn(4, *image.shape[1:]))
    return network, {"image": image}


def classifier(name: str) -> Network:
    is_published = "." in name
    network, image = timm.create_model(name, pretrained=is_published), torch.randn(1, 3, 224, 224)
    return (network, {"image": image}) if is_published else calibrated(network, image)


def transformer(name: str, inputs: Inputs, part: str = "", **config: Any) -> Network:
    network = transformers.AutoModel.from_pretrained(name, **config).get_submodule(part)

    def forward(*given: Any) -> Any:
        return network(**dict(zip(inputs, given, strict=True)))[0]

    return module_of([network], forward), inputs


def sentence() -> Inputs:
    mask = (torch.arange(128) < 123).long()[None]
    return {"input_ids": torch.randint(1000, 9000, (1, 128)), "attention_mask": mask}


def unet() -> Network:
    def block(before: int, after: int) -> Any:
        return nn.Sequential(
            *(nn.Conv2d(before, after, 3, padding=1), nn.BatchNorm2d(after), nn.ReLU()),
            *(nn.Conv2d(after, after, 3, padding=1), nn.BatchNorm2d(after), nn.ReLU()),
        )

    downs = [block(3, 32), block(32, 64), block(64, 128), block(128, 256)]
    widenings = [nn.ConvTranspose2d(2 * n, n, 2, stride=2) for n in (128, 64, 32)]
    ups = [block(2 * n, n) for n in (128, 64, 32)]
    head = nn.Conv2d(32, 2, 1)

    def forward(x: Any) -> Any:
        levels = [downs[0](x)]
        for down in downs[1:]:
            levels.append(down(nn.functional.max_pool2d(levels[-1], 2)))
        x = levels.pop()
        for widen, up in zip(widenings, ups, strict=True):
            x = up(torch.cat([levels.pop(), widen(x)], 1))
        return nn.functional.interpolate(head(x), scale_factor=2, mode="bilinear")

    parts = [*downs, *widenings, *ups, head]
    return calibrated(module_of(parts, forward), torch.randn(1, 3, 128, 128))


def lstm() -> Network:
    words, head = nn.Embedding(10000, 256), nn.Linear(512, 50)
    layers = nn.LSTM(256, 256, num_layers=2, bidirectional=True, batch_first=True)
    network = module_of([words, layers, head], lambda ids: head(layers(words(ids))[0]))
    return network, {"ids": torch.randint(10000, (1, 100))}


def denoiser() -> Network:
    """A U-Net as diffusion models have it, with group norms and strided convolutions."""

    def block(before: int, after: int, stride: int = 1) -> Any:
        first = nn.Conv2d(before, after, 3, stride, padding=1)
        second = nn.Conv2d(after, after, 3, padding=1)
        return nn.Sequential(first, nn.GroupNorm(8, after), nn.SiLU(), second)

    downs = [block(4, 64), block(64, 128, 2), block(128, 256, 2)]
    ups = [block(384, 128), block(192, 64)]
    head = nn.Conv2d(64, 4, 3, padding=1)

    def forward(x: Any) -> Any:
        levels = []
        for down in downs:
            levels.append(x := down(x))
        for up, level in zip(ups, levels[-2::-1], strict=True):
            x = up(torch.cat([level, nn.functional.interpolate(x, scale_factor=2)], 1))
        return head(x)

    return module_of([*downs, *ups, head], forward), {"latents": torch.randn(1, 4, 64, 64)}


def gru() -> Network:
    layers, head = nn.GRU(80, 384, num_layers=3, batch_first=True), nn.Linear(384, 30)
    network = module_of([layers, head], lambda frames: head(layers(frames)[0]))
    return network, {"frames": torch.randn(1, 150, 80)}


def wav2vec2() -> Network:
    network = transformers.Wav2Vec2Model(transformers.Wav2Vec2Config(num_hidden_layers=4))
    return module_of([network], lambda wave: network(wave)[0]), {"wave": torch.randn(1, 32000)}


NETWORKS: dict[str, Callable[[], Network]] = {
    "resnet18": lambda: classifier("resnet18.a1_in1k"),
    "resnet50": lambda: classifier("resnet50.a1_in1k"),
    "mobilenet_v3": lambda: classifier("mobilenetv3_large_100"),
    "dinov2": lambda: transformer(
        "facebook/dinov2-small", {"pixel_values": torch.randn(1, 3, 224, 224)}
    ),
    "distilbert": lambda: transformer("distilbert/distilbert-base-uncased", sentence()),
    "whisper_encoder": lambda: transformer(
        "openai/whisper-tiny", {"input_features": torch.randn(1, 80, 3000)}, "encoder"
    ),
    "convnext": lambda: classifier("convnext_nano"),
    "densenet": lambda: classifier("densenet121"),
    "swin": lambda: classifier("swin_tiny_patch4_window7_224"),
    "unet": unet,
    "lstm": lstm,
    "efficientnet": lambda: classifier("efficientnet_b0"),
    "regnet": lambda: classifier("regnety_016"),
    "tiny_vit": lambda: classifier("tiny_vit_11m_224"),
    "denoiser": denoiser,
    "gru": gru,
    "wav2vec2": wav2vec2,
    "t5_encoder": lambda: transformer(
        "google-t5/t5-small", sentence(), "encoder", attn_implementation="eager"
    ),
}
PUBLISHED = {"minilm": "onnx/model.onnx", "minilm_int8": "onnx/model_quantized.onnx"}
OPTIONS: dict[str, dict[str, Any]] = {
    "resnet50": {"dynamo": False, "opset_version": 13},
    "distilbert": {"dynamic_shapes": (({1: torch.export.Dim("length", max=512)},) * 2,)},
}


def export(name: str, path: Path) -> Inputs:
    batch, name = 8 if name.endswith("_batch8") else 1, name.removesuffix("_batch8")

    def repeated(inputs: Inputs) -> Inputs:
        return {port: torch.cat([tensor] * batch) for port, tensor in inputs.items()}

    if name in PUBLISHED:
        shutil.copyfile(hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", PUBLISHED[name]), path)
        return repeated(sentence() | {"token_type_ids": torch.zeros(1, 128, dtype=torch.long)})
    network, inputs = NETWORKS[name.removesuffix("_traced")]()
    options = {"dynamo": not name.endswith("_traced"), "verbose": False} | OPTIONS.get(name, {})
    inputs = repeated(inputs)
    arguments = tuple(inputs.values())
    torch.onnx.export(network.eval(), arguments, path, input_names=list(inputs), **options)
    return inputs


def main(root: str, *names: str) -> None:
    for name in names or [*NETWORKS, *PUBLISHED]:
        folder = Path(root, name)
        folder.mkdir(parents=True, exist_ok=True)
        torch.manual_seed(1)
        for port, tensor in export(name, folder / "model.onnx").items():
            np.save(folder / f"{port}.npy", tensor.numpy())


if __name__ == "__main__":
    main(*sys.argv[1:])
