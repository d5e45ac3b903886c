"""Chats with a language model that onnxruntime-genai's builder has written to a folder."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np
import tenon
from transformers import AutoTokenizer, TextStreamer  # type: ignore[import-not-found]


class Decoder:
    """A model and its caches, which each call extends in place."""

    def __init__(self, folder: Path, target: Literal["cpu", "vulkan"], capacity: int) -> None:
        config = json.loads((folder / "genai_config.json").read_bytes())["model"]
        self.stops = np.atleast_1d(config["eos_token_id"])
        self.model = tenon.compile(
            folder / "model.onnx", state={"present.*": "past_key_values.*"}, target=target
        )
        decoder = config["decoder"]
        shape = (1, decoder["num_key_value_heads"], capacity, decoder["head_size"])
        caches = [np.zeros(shape, np.float32) for _ in self.model.inputs[2:]]
        self.caches = [*map(tenon.to_device, caches)] if target == "vulkan" else caches
        self.cached: list[int] = []

    def next_token(self, tokens: list[int]) -> int:
        """Only the tokens that the caches do not hold yet go through the model."""
        pairs = zip(self.cached, tokens[:-1], strict=False)
        kept = int(np.cumprod([a == b for a, b in pairs]).sum())
        mask = np.ones((1, len(tokens)), np.int64)
        (logits,) = self.model(np.array([tokens[kept:]]), mask, *self.caches)
        self.cached = tokens
        return int(np.asarray(logits)[0, -1].argmax())

    def answer(self, tokens: list[int]) -> Iterator[int]:
        while (token := self.next_token(tokens)) not in self.stops:
            yield token
            tokens = [*tokens, token]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--target", choices=["cpu", "vulkan"], default="cpu")
    parser.add_argument("--capacity", type=int, default=2048, help="tokens in the whole chat")
    options = parser.parse_args()
    tokenizer = AutoTokenizer.from_pretrained(options.folder)
    decoder = Decoder(options.folder, options.target, options.capacity)
    streamer = TextStreamer(tokenizer)
    messages = []
    print("> ", end="", flush=True)
    for question in sys.stdin:
        messages.append({"role": "user", "content": question.strip()})
        prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]
        answer = []
        for token in decoder.answer(prompt):
            answer.append(token)
            streamer.put(np.array([token]))
        streamer.end()
        messages.append({"role": "assistant", "content": tokenizer.decode(answer)})
        print("> ", end="", flush=True)


if __name__ == "__main__":
    try:
        main()
    except tenon.Error as error:
        sys.exit(f"\n{error}")
