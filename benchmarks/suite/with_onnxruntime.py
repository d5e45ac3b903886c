"""Each kernel as an ONNX graph, with every optimization on."""

import importlib
from functools import partial

from cases import THREADS, Array, Call, Case
from graphs import GRAPHS, as_onnx_wants, model_of

runtime = importlib.import_module("onnxruntime")


def prepare(case: Case, arguments: list[Array]) -> Call | None:
    if case.kernel not in GRAPHS:
        return None
    *operands, output = as_onnx_wants(case, arguments)
    inputs = dict(zip("abc", operands, strict=False))
    model = model_of(GRAPHS[case.kernel], inputs, output)
    options = runtime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = runtime.InferenceSession(model.SerializeToString(), options)
    binding = session.io_binding()
    for name, array in inputs.items():
        binding.bind_input(name, "cpu", 0, array.dtype, array.shape, array.ctypes.data)
    binding.bind_output("y", "cpu", 0, output.dtype, output.shape, output.ctypes.data)
    return partial(session.run_with_iobinding, binding)
