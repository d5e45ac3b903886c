"""Fetches a model by name into a folder, and prints the token ids of each line of the input."""

import argparse
import importlib
import sys
from pathlib import Path

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def fetch(model: str, folder: Path, *files: str) -> None:
    for file in files:
        if not (folder / file).exists():
            hub = importlib.import_module("huggingface_hub")
            hub.hf_hub_download(model, file, local_dir=folder)


def tokenize(model: str, folder: Path, sentences: list[str]) -> list[list[int]]:
    fetch(model, folder, "config.json", "model.safetensors", "tokenizer.json")
    tokenizers = importlib.import_module("tokenizers")
    tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.padding = None
    return [encoding.ids for encoding in tokenizer.compile().encode_batch(sentences)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default=MODEL)
    options = parser.parse_args()
    for ids in tokenize(options.model, options.folder, sys.stdin.read().splitlines()):
        print(*ids)


if __name__ == "__main__":
    main()
