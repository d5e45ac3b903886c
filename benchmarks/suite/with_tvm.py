"""The same scripts, compiled by TVM with the best schedule that MetaSchedule finds."""

import hashlib
import importlib
import os
import re
import runpy
import sys
from functools import partial
from pathlib import Path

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
    sizes = "".join(
        f"{name} = {size}\n" for name, size in ({"m": case.output[0]} | case.sizes).items()
    )
    return text.replace("@T.prim_func", f"{sizes}@T.prim_func(s_tir=True)")


def prepare(case: Case, arguments: list[Array]) -> Call:
    cpu = tvm.target.codegen.llvm_get_system_cpu()
    target = tvm.target.Target({"kind": "llvm", "mcpu": cpu, "num-cores": THREADS})
    text = in_current_dialect(case)
    # A search takes minutes, so its records are kept.
    key = hashlib.sha256(f"{text} {cpu} {TRIALS}".encode()).hexdigest()[:12]
    folder = Path(sys.prefix, "tuned", f"{case.kernel}-{key}")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "kernel.py").write_text(text)
    func = runpy.run_path(str(folder / "kernel.py"))[case.kernel]
    func = func.with_attr({"global_symbol": "main", "tirx.noalias": True})
    if case != EMPTY and not (folder / "searched").exists():
        timing = meta.runner.EvaluatorConfig(number=1, repeat=3, min_repeat_ms=5)
        meta.tune_tir(
            func,
            target,
            str(folder),
            TRIALS,
            num_trials_per_iter=TRIALS,
            runner=meta.runner.LocalRunner(timeout_sec=10, evaluator_config=timing),
            cost_model="random",
            strategy="replay-trace",
            seed=1,
        )
        (folder / "searched").touch()
    records = meta.database.JSONDatabase(work_dir=str(folder))
    schedule = meta.tir_integration.compile_tir(records, func, target)
    built = tvm.compile(func if schedule is None else schedule.mod, target=target).jit()["main"]
    return partial(built, *(tvm.runtime.from_dlpack(array) for array in arguments))
