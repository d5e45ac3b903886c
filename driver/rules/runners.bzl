"""Tests and times the very object file that a tenon_library holds."""

load(":library.bzl", "TenonKernelInfo")

def _runner(ctx, command, variations):
    kernel = ctx.attr.library[TenonKernelInfo]
    words = [kernel.compiler.short_path + "/bin/tenon", command, kernel.script.short_path]
    words += ["--built", kernel.object.short_path] + kernel.flags
    for name, value in ctx.attr.inputs.items():
        words += ["--in", "%s=%s" % (name, ctx.expand_location(value, ctx.attr.data))]
    line = " ".join(["'%s'" % word.replace("'", "'\\''") for word in words])
    device = ctx.files._software_vulkan if "vulkan" in kernel.flags else []
    if device:
        line = "TENON_VULKAN_FALLBACK='%s' %s" % (device[0].short_path.rpartition("/")[0], line)
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(
        script,
        "#!/bin/sh\nset -e\n" + "".join(['%s %s "$@"\n' % (line, flags) for flags in variations]),
        is_executable = True,
    )
    return [DefaultInfo(executable = script, runfiles = kernel.runfiles.merge(ctx.runfiles(ctx.files.data + device)))]

def _tenon_test_impl(ctx):
    return _runner(ctx, "run", ["--verify --random %d" % seed for seed in (1, 2, 3)])

def _tenon_benchmark_impl(ctx):
    return _runner(ctx, "bench", [""])

_ATTRS = {
    "library": attr.label(mandatory = True, providers = [TenonKernelInfo], doc = "A tenon_library."),
    "inputs": attr.string_dict(doc = "Sizes, scalars and .npy files, by name. The rest are random."),
    "data": attr.label_list(allow_files = True, doc = "Files that `inputs` or `args` name by $(rootpath)."),
    "_software_vulkan": attr.label(default = "@tenon_software_vulkan//:device"),
}

tenon_test = rule(
    implementation = _tenon_test_impl,
    doc = "Compares a kernel with the interpreter, on three sets of random inputs.",
    attrs = _ATTRS,
    test = True,
)

tenon_benchmark = rule(
    implementation = _tenon_benchmark_impl,
    doc = "A program that times a kernel.",
    attrs = _ATTRS,
    executable = True,
)
