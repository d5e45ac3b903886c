"""The Python package as a folder, and the tests that import it."""

load("@tenon_cc_api//:defs.bzl", "find_cc_toolchain", "use_cc_toolchain")

def _python_package_impl(ctx):
    toolchain = find_cc_toolchain(ctx)
    folder = ctx.actions.declare_directory(ctx.label.name)
    extension = ctx.file.extension
    libraries = [
        file
        for file in ctx.attr.extension[DefaultInfo].default_runfiles.files.to_list()
        if file != extension
    ]
    arguments = ctx.actions.args().add("-I").add(ctx.file._isolate)
    arguments.add("--nm", toolchain.nm_executable).add("--strip", toolchain.strip_executable)
    arguments.add("--patchelf", ctx.file._patchelf).add("--out", folder.path)
    arguments.add("--extension", extension).add_all("--sources", ctx.files.srcs)
    arguments.add_all("--libraries", libraries)
    ctx.actions.run(
        executable = ctx.file._python,
        arguments = [arguments],
        inputs = depset(
            [ctx.file._isolate, ctx.file._patchelf, extension] + ctx.files.srcs + libraries,
            transitive = [toolchain.all_files],
        ),
        outputs = [folder],
        mnemonic = "TenonIsolate",
    )
    return [DefaultInfo(files = depset([folder]), runfiles = ctx.runfiles([folder]))]

python_package = rule(
    implementation = _python_package_impl,
    doc = "A folder for $PYTHONPATH, which holds the package `tenon` as the wheel does.",
    attrs = {
        "extension": attr.label(mandatory = True, allow_single_file = True),
        "srcs": attr.label_list(allow_files = True),
        "_isolate": attr.label(default = ":packaging/isolate.py", allow_single_file = True),
        "_patchelf": attr.label(default = "@tenon_python//:bin/patchelf", allow_single_file = True),
        "_python": attr.label(default = "@tenon_python//:bin/python3.12", allow_single_file = True),
    },
    toolchains = use_cc_toolchain(),
)
