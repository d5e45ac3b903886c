"""One engine with one model, in a process of its own: engines.py ENGINE FOLDER SCRATCH

It prints a line of JSON once it has a first result, and another with the times of some calls for
each line that it reads. SCRATCH has the ports' names, the expected outputs and Tenon's library.
"""

import ctypes
import importlib
import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
Call = Callable[[], list[NDArray[Any]]]

THREADS = 2
SECONDS_PER_TURN = 0.2

unwrap = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def load_tenon(_: Path, scratch: Path, inputs: Arrays) -> Call:
    library = ctypes.CDLL(str(scratch / "model.so"))
    library.TenonContextCreate.restype = ctypes.c_void_p
    outputs = [np.empty_like(each) for each in np.load(scratch / "expected.npz").values()]
    capsules = [each.__dlpack__() for each in [*inputs.values(), *outputs]]
    addresses = [library.TenonContextCreate(THREADS), *(unwrap(c, b"dltensor") for c in capsules)]
    pointers = [ctypes.c_void_p(each) for each in addresses]

    def call() -> list[NDArray[Any]]:
        # The capsules own what the pointers point to.
        if capsules and library.model(*pointers) != 0:
            sys.exit("Tenon's call failed")
        return outputs

    return call


def load_onnxruntime(model: Path, _: Path, inputs: Arrays) -> Call:
    runtime = sys.modules["onnxruntime"]
    options = runtime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = runtime.InferenceSession(model, options)
    return lambda: session.run(None, inputs)


def load_openvino(model: Path, _: Path, inputs: Arrays) -> Call:
    core = sys.modules["openvino"].Core()
    graph = core.read_model(model)
    graph.reshape({name: each.shape for name, each in inputs.items()})
    # Without the hint it may compute in bfloat16.
    settings = {"INFERENCE_NUM_THREADS": THREADS, "INFERENCE_PRECISION_HINT": "f32"}
    compiled = core.compile_model(graph, "CPU", settings | {"PERFORMANCE_HINT": "LATENCY"})
    request = compiled.create_infer_request()
    return lambda: list(request.infer(inputs, share_inputs=True, share_outputs=True).values())


LOADERS = {"tenon": load_tenon, "onnxruntime": load_onnxruntime, "openvino": load_openvino}


def peak_megabytes() -> float:
    status = Path("/proc/self/status").read_text(encoding="ascii")
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


def main(engine: str, folder: Path, scratch: Path) -> None:
    names = json.loads((scratch / "inputs.json").read_text(encoding="utf-8"))
    inputs = {name: np.load(folder / f"{name}.npy") for name in names}
    if engine != "tenon":
        importlib.import_module(engine)
    start = time.perf_counter()
    call = LOADERS[engine](folder / "model.onnx", scratch, inputs)
    outputs = call()
    print(json.dumps(time.perf_counter() - start), flush=True)
    np.savez(scratch / f"{engine}.npz", *outputs)
    for _ in sys.stdin:
        # This call brings the weights back into the caches.
        call()
        samples: list[float] = []
        stop = time.perf_counter() + SECONDS_PER_TURN
        while len(samples) < 2 or time.perf_counter() < stop:
            start = time.perf_counter()
            call()
            samples.append(1000 * (time.perf_counter() - start))
        print(json.dumps([samples, peak_megabytes()]), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
