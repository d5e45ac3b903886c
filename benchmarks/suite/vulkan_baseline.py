"""Tenon with the plainest schedule: a dispatch for each block, and a thread for each output."""

import re
import tempfile

import vulkan_tenon
from cases import Array, Call, Case

THREADS_IN_WORKGROUP = 128


def schedule(script: str) -> str:
    steps = []
    for block, kinds in re.findall(r'T.block\("(\w+)"\):\s+.*remap\("(\w+)"', script):
        loops = [f"{kind}{index}" for index, kind in enumerate(kinds)]
        spatial = [loop for loop in loops if loop.startswith("S")]
        steps += [
            f'{", ".join(loops)}, = sch.get_loops(sch.get_block("{block}"))',
            f"sch.reorder({', '.join(spatial + [loop for loop in loops if loop not in spatial])})",
            f"outputs = sch.fuse({', '.join(spatial)})",
            f"group, thread = sch.split(outputs, factors=[None, {THREADS_IN_WORKGROUP}])",
            'sch.bind(group, "blockIdx.x")',
            'sch.bind(thread, "threadIdx.x")',
        ]
    return "\n".join(steps)


def prepare(case: Case, arguments: list[Array]) -> Call:
    with tempfile.NamedTemporaryFile("w") as file:
        print(schedule(case.script.read_text()), file=file, flush=True)
        return vulkan_tenon.prepare(case, arguments, f"--schedule={file.name}")
