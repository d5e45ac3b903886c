"""One engine with one language model, as turns.Engine runs it: decoders.py ENGINE FOLDER"""

import functools
import importlib
import json
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Takes tokens and how many are cached before them. The ONNX engines give each token's logits.
Step = Callable[[NDArray[np.int64], int], Any]

THREADS = 2
CAPACITY = 2304
SECONDS_PER_TURN = 0.3
# For each job, the tokens that are cached and the new ones.
JOBS = {"token": (128, 1), "late token": (2048, 1), "prompt": (0, 512)}
MASK = np.ones((1, CAPACITY), np.int64)


def config_of(folder: Path) -> Any:
    return json.loads((folder / "genai_config.json").read_text(encoding="utf-8"))["model"]


def new_cache(folder: Path) -> NDArray[np.float32]:
    decoder = config_of(folder)["decoder"]
    return np.zeros((1, decoder["num_key_value_heads"], CAPACITY, decoder["head_size"]), np.float32)


def load_tenon(folder: Path) -> Step:
    tenon = sys.modules["tenon"]
    tenon.set_num_threads(THREADS)
    model = tenon.compile(folder / "model.onnx", state={"present.*": "past_key_values.*"})
    caches = [new_cache(folder) for _ in model.inputs[2:]]
    return lambda new, cached: model(new[None], MASK[:, : cached + len(new)], *caches)[0][0]


def load_onnxruntime(folder: Path) -> Step:
    """Each cache is bound as both an input and an output, which is what onnxruntime-genai does."""
    runtime = sys.modules["onnxruntime"]
    options = runtime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = runtime.InferenceSession(folder / "model.onnx", options)
    binding = session.io_binding()
    caches = [
        runtime.OrtValue.ortvalue_from_numpy(new_cache(folder)) for _ in session.get_inputs()[2:]
    ]
    for port, cache in zip(session.get_inputs()[2:], caches, strict=True):
        binding.bind_ortvalue_input(port.name, cache)
        binding.bind_ortvalue_output(port.name.replace("past_key_values", "present"), cache)

    @functools.cache
    def logits_for(count: int) -> Any:
        logits = np.empty((1, count, config_of(folder)["vocab_size"]), np.float32)
        return logits, runtime.OrtValue.ortvalue_from_numpy(logits)

    def step(new: NDArray[np.int64], cached: int) -> Any:
        logits, value = logits_for(len(new))
        binding.bind_cpu_input("input_ids", new[None])
        binding.bind_cpu_input("attention_mask", MASK[:, : cached + len(new)])
        binding.bind_ortvalue_output("logits", value)
        # The list keeps the caches' memory alive.
        if caches:
            session.run_with_iobinding(binding)
        return logits[0]

    return step


def load_llama_cpp(folder: Path, flash_attention: bool) -> Step:
    model = sys.modules["llama_cpp"].Llama(
        str(folder / "model.gguf"),
        n_ctx=CAPACITY,
        n_threads=THREADS,
        n_threads_batch=THREADS,
        flash_attn=flash_attention,
        verbose=False,
    )

    def step(new: NDArray[np.int64], cached: int) -> None:
        model.n_tokens = cached
        model.eval(new.tolist())

    return step


LOADERS: dict[str, Callable[[Path], Step]] = {
    "tenon": load_tenon,
    "onnxruntime": load_onnxruntime,
    "llama_cpp": functools.partial(load_llama_cpp, flash_attention=False),
    "llama_cpp flash": functools.partial(load_llama_cpp, flash_attention=True),
}


def load(engine: str, folder: Path) -> Step:
    importlib.import_module(engine.split()[0])
    return LOADERS[engine](folder)


def main(engine: str, folder: Path) -> None:
    start = time.perf_counter()
    step = load(engine, folder)
    print(json.dumps(time.perf_counter() - start), flush=True)
    tokens = np.random.default_rng(0).integers(0, config_of(folder)["vocab_size"], CAPACITY)
    filled = 0
    for line in sys.stdin:
        cached, count = JOBS[line.strip()]
        for first in range(filled, cached, 512):
            step(tokens[first : min(first + 512, cached)], first)
        filled = cached + count
        samples: list[float] = []
        stop = time.perf_counter() + SECONDS_PER_TURN
        while not samples or time.perf_counter() < stop:
            start = time.perf_counter()
            step(tokens[cached:filled], cached)
            samples.append(1000 * (time.perf_counter() - start))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
        print(json.dumps([samples, peak]), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
