"""The same scripts, compiled by TVM with the best of the schedules that MetaSchedule draws."""

import importlib
import os
import re
import runpy
import sys
import tempfile
import timeit
from functools import partial
from typing import Any

from cases import EMPTY, THREADS, Array, Call, Case

os.environ["TVM_NUM_THREADS"] = str(THREADS)
tvm = importlib.import_module("tvm")
meta = importlib.import_module("tvm.s_tir.meta_schedule")

TRIALS = int(os.environ["TVM_TRIALS"])


def in_current_dialect(case: Case) -> str:
    """With constant sizes too, which MetaSchedule needs."""
    text = case.script.read_text().replace("import tir as", "import tirx as")
    text = text.replace("T.block(", "T.sblock(").replace(
        "T.alloc_buffer(", "T.sblock_alloc_buffer("
    )
    text = re.sub(r"    m = T.int64\(\)\n", "", text)
    # MetaSchedule cannot move a block that names a value.
    while named := re.search(r"^ {12,}(\w+) = (?!T.axis)(.*)\n", text, re.MULTILINE):
        rest = re.sub(rf"\b{named[1]}\b", f"({named[2]})", text[named.end() :])
        text = text[: named.start()] + rest
    sizes = "".join(
        f"{name} = {size}\n" for name, size in ({"m": case.output[0]} | case.sizes).items()
    )
    return text.replace("@T.prim_func", f"{sizes}@T.prim_func(s_tir=True)")


def candidates(func: Any, target: Any) -> list[Any]:
    search = meta.TuneContext(
        tvm.IRModule({"main": func}),
        target=target,
        space_generator="post-order-apply",
        search_strategy="replay-trace",
        rand_state=1,
        num_threads=THREADS,
    )
    search.pre_tuning(TRIALS, TRIALS, search.generate_design_space())
    return [each.sch.mod for each in search.generate_measure_candidates() or []]


def fastest(case: Case, arguments: list[Array]) -> Call:
    cpu = tvm.target.codegen.llvm_get_system_cpu()
    target = tvm.target.Target({"kind": "llvm", "mcpu": cpu, "num-cores": THREADS})
    with tempfile.NamedTemporaryFile("w", suffix=".py") as script:
        print(in_current_dialect(case), file=script, flush=True)
        func = runpy.run_path(script.name)[case.kernel]
    func = func.with_attr({"global_symbol": "main", "tirx.noalias": True})
    tensors = [tvm.runtime.from_dlpack(array) for array in arguments]
    # In this process, since each of MetaSchedule's own workers takes half a minute to start.
    calls: list[Call] = [
        partial(tvm.compile(module, target=target).jit()["main"], *tensors)
        for module in (case != EMPTY and candidates(func, target)) or [func]
    ]
    return min(calls, key=lambda call: min(timeit.repeat(call, number=1, repeat=2)))


def prepare(case: Case, arguments: list[Array]) -> Call | None:
    try:
        return fastest(case, arguments)
    except RuntimeError as error:
        print(f"TVM fails on {case.name}: {str(error)[:200]}", file=sys.stderr)
        return None
