"""The ONNX graphs, compiled by IREE for its default Vulkan target."""

import importlib
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from cases import Array, Call, Case
from graphs import GRAPHS, as_onnx_wants, model_of

runtime = importlib.import_module("iree.runtime")

# In standard operators.
OWN_GRAPHS = GRAPHS | {
    "attention": """t = Transpose<perm=[0, 2, 1]>(b) r = MatMul(a, t)
        k = Constant<value=float {0.125}>() s = Mul(r, k) p = Softmax(s) y = MatMul(p, c)""",
    "blur": """shape = Constant<value_ints=[1, 1, 2562, 1538]>() p = Reshape(a, shape)
        q = AveragePool<kernel_shape=[3, 3]>(p) axes = Constant<value_ints=[0, 1]>()
        y = Squeeze(q, axes)""",
    "distances": """axis = Constant<value_ints=[1]>() last = Constant<value_ints=[2]>()
        p = Unsqueeze(a, axis) d = Sub(p, b) s = Mul(d, d) y = ReduceSum<keepdims=0>(s, last)""",
}
# Some kernels never finish on lavapipe.
TOOL_SECONDS = 120


def run_tool(folder: Path, tool: str, *flags: str) -> bool:
    command = [str(Path(sys.executable).parent / tool), *flags]
    try:
        subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=TOOL_SECONDS)
    except subprocess.SubprocessError as error:
        print(
            f"{tool} fails: {str(getattr(error, 'stderr', None) or error)[:200]}", file=sys.stderr
        )
        return False
    return True


def prepare(case: Case, arguments: list[Array]) -> Call | None:
    if case.kernel not in OWN_GRAPHS:
        return None
    *operands, output = as_onnx_wants(case, arguments)
    inputs = dict(zip("abc", operands, strict=False))
    model = model_of(OWN_GRAPHS[case.kernel], inputs, output)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "k.onnx").write_bytes(model.SerializeToString())
        for each, array in inputs.items():
            np.save(folder / each, array)
        target = ["--iree-hal-target-device=vulkan", "--iree-opt-level=O3"]
        # The result comes from the command, as the Python package cannot read one from lavapipe.
        files = ["--module=k.vmfb", *(f"--input=@{each}.npy" for each in inputs), "--output=@y.npy"]
        if not (
            run_tool(folder, "iree-import-onnx", "k.onnx", "-o", "k.mlir")
            and run_tool(folder, "iree-compile", *target, "k.mlir", "-o", "k.vmfb")
            and run_tool(folder, "iree-run-module", "--device=vulkan", *files)
        ):
            return None
        output[...] = np.load(folder / "y.npy")
        built = (folder / "k.vmfb").read_bytes()
    config = runtime.Config("vulkan")
    module = runtime.load_vm_module(runtime.VmModule.copy_buffer(config.vm_instance, built), config)
    return partial(
        module.kernel, *(runtime.asdevicearray(config.device, x) for x in inputs.values())
    )
