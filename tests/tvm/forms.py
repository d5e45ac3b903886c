"""The forms that TVM gives one function on its way to a back end."""

from collections.abc import Callable
from typing import Any

import tvm
from tvm import s_tir, tirx
from tvm.s_tir import dlight, meta_schedule

CPU = tvm.target.Target({"kind": "llvm", "num-cores": 2})
GPU = tvm.target.Target(
    {
        "kind": "cuda",
        "arch": "sm_50",
        "max_threads_per_block": 256,
        "max_num_threads": 256,
        "max_shared_memory_per_block": 16384,
    }
)


def _module(func: Any) -> Any:
    return tvm.IRModule({"main": func})


def _sampled(func: Any, target: Any) -> Any:
    """A random point of MetaSchedule's search space that its own checks accept."""
    for seed in range(1, 20):
        context = meta_schedule.TuneContext(
            _module(func),
            target=target,
            space_generator="post-order-apply",
            rand_state=seed,
            num_threads=1,
        )
        spaces = context.generate_design_space()
        schedule = spaces[seed % len(spaces)]
        schedule.enter_postproc()
        if all(step.apply(schedule) for step in context.space_generator.postprocs):
            return schedule.mod["main"]
    raise RuntimeError("MetaSchedule accepts none of its samples")


def _dlight(func: Any) -> Any:
    gpu = dlight.gpu
    rules = [gpu.Matmul(), gpu.GEMV(), gpu.Reduction(), gpu.GeneralReduction(), gpu.Fallback()]
    with GPU:
        return dlight.ApplyDefaultSchedule(*rules)(_module(func))["main"]


def _lowered(func: Any, target: Any, *last: Any) -> Any:
    blocks, loops = s_tir.transform, tirx.transform
    passes = [
        loops.BindTarget(target),
        blocks.LowerCrossThreadReduction(),
        blocks.LowerInitBlock(),
        blocks.PlanAndUpdateBufferAllocationLocation(),
        blocks.ConvertBlocksToOpaque(),
        blocks.LiftThreadBinding(),
        blocks.CompactBufferAllocation(),
        blocks.UnifyThreadBinding(),
        blocks.LowerMatchBuffer(),
        blocks.LowerOpaqueBlock(),
        loops.FlattenBuffer(),
        loops.NarrowDataType(32),
        loops.VectorizeLoop(),
        blocks.InjectVirtualThread(),
        loops.StorageRewrite(),
        loops.StmtSimplify(),
        loops.RemoveNoOp(),
        *last,
    ]
    return tvm.transform.Sequential(passes)(_module(func))["main"]


def _with_warps(func: Any) -> Any:
    steps = s_tir.transform
    return _lowered(_dlight(func), GPU, steps.ThreadSync("shared"), steps.LowerThreadAllreduce())


FORMS: dict[str, Callable[[Any], Any]] = {
    "plain": lambda func: func,
    "cpu": lambda func: _sampled(func, CPU),
    "cpu_lowered": lambda func: _lowered(_sampled(func, CPU), CPU),
    "gpu": _dlight,
    "gpu_sampled": lambda func: _sampled(func, GPU),
    "gpu_lowered": lambda func: _lowered(_dlight(func), GPU),
    "gpu_warps": _with_warps,
}
