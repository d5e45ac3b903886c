"""Compiles a kernel or a model at build time."""

load("@tenon_cc_api//:defs.bzl", "CcInfo", "cc_common", "find_cc_toolchain", "use_cc_toolchain")

TenonKernelInfo = provider(
    "How a tenon_library was built.",
    fields = {
        "compiler": "The folder that holds bin/tenon.",
        "flags": "Those that say which kernel it is, with paths as they are in runfiles.",
        "object": "The object file.",
        "runfiles": "All that those name.",
        "script": "The script or the model.",
    },
)

def _cpus(ctx):
    if "native" in ctx.attr.cpus:
        fail("'native' would depend on the machine that builds; name a CPU", attr = "cpus")
    if ctx.attr.cpus:
        return ctx.attr.cpus
    if ctx.target_platform_has_constraint(ctx.attr._aarch64[platform_common.ConstraintValueInfo]):
        return ["aarch64"]
    if not ctx.target_platform_has_constraint(ctx.attr._x86_64[platform_common.ConstraintValueInfo]):
        fail("Tenon compiles for x86-64 and AArch64, and the target platform is neither")

    # A Vulkan kernel's host only dispatches.
    return ["x86-64"] if _is_for_vulkan(ctx) else ["x86-64-v2", "x86-64-v3", "x86-64-v4"]

def _is_for_vulkan(ctx):
    return bool(ctx.attr.gpu or ctx.file.gpu_profile)

def _only_file(target):
    files = target.files.to_list()
    if len(files) != 1:
        fail("%s must be one .npy file" % target.label, attr = "constants")
    return files[0]

def _generate(ctx, defines):
    script = ctx.actions.declare_file(ctx.label.name + ".generated.tir")
    ctx.actions.run_shell(
        command = 'out=$1; shift; "$@" >"$out"',
        arguments = [script.path, ctx.executable.generator.path] + defines,
        tools = [ctx.attr.generator[DefaultInfo].files_to_run],
        outputs = [script],
        mnemonic = "TenonGenerate",
        progress_message = "Generating kernel %{label}",
    )
    return script

def _cc_info(ctx, header, object):
    deps = ctx.attr.deps + [ctx.attr._runtime, ctx.attr._dlpack]
    if _is_for_vulkan(ctx):
        deps.append(ctx.attr._vulkan)
    toolchain = find_cc_toolchain(ctx)
    common = dict(
        name = ctx.label.name,
        actions = ctx.actions,
        cc_toolchain = toolchain,
        feature_configuration = cc_common.configure_features(
            ctx = ctx,
            cc_toolchain = toolchain,
            requested_features = ctx.features,
            unsupported_features = ctx.disabled_features,
        ),
    )
    compilation_context, _ = cc_common.compile(
        public_hdrs = [header],
        compilation_contexts = [dep[CcInfo].compilation_context for dep in deps],
        **common
    )
    linking_context, _ = cc_common.create_linking_context_from_compilation_outputs(
        compilation_outputs = cc_common.create_compilation_outputs(
            objects = depset([object]),
            pic_objects = depset([object]),
        ),
        linking_contexts = [dep[CcInfo].linking_context for dep in deps],
        user_link_flags = ["-lm"],
        disallow_dynamic_library = True,
        **common
    )
    return CcInfo(compilation_context = compilation_context, linking_context = linking_context)

def _tenon_library_impl(ctx):
    if bool(ctx.file.src) == bool(ctx.attr.generator):
        fail("give either src or generator")
    if ctx.attr.gpu and ctx.file.gpu_profile:
        fail("give gpu or gpu_profile, not both")
    name = ctx.label.name
    compiler = (ctx.files._target_compiler or ctx.files._compiler)[0]
    defines = ["-D%s=%s" % pair for pair in sorted(ctx.attr.defines.items())]
    script = ctx.file.src or _generate(ctx, defines)
    symbol = ctx.attr.symbol or name.replace("-", "_").replace("/", "_")
    which = ["--symbol", symbol] + (defines if ctx.file.src else [])
    which += ["--state=%s=%s" % pair for pair in sorted(ctx.attr.state.items())]
    if ctx.attr.function:
        which += ["--func", ctx.attr.function]

    constants = {key: _only_file(target) for key, target in sorted(ctx.attr.constants.items())}
    read = [script] + constants.values() + ctx.files.data

    how = ["--threads", str(ctx.attr.threads)]
    how += ["--const=%s=%s" % (key, file.path) for key, file in constants.items()]
    how += ["--typical=%s=%s" % pair for pair in sorted(ctx.attr.typical.items())]
    how += ["--strict-fp"] if ctx.attr.strict_fp else []
    how += ["--unchecked"] if ctx.attr.unchecked else []
    how += ["--schedule", ctx.file.schedule.path] if ctx.file.schedule else []
    how += ["--gpu", ctx.attr.gpu or ctx.file.gpu_profile.path] if _is_for_vulkan(ctx) else []

    def run(command, cpus, *suffixes):
        outputs = [ctx.actions.declare_file(name + suffix) for suffix in suffixes]
        ctx.actions.run(
            executable = compiler.path + "/bin/tenon",
            arguments = command + [script.path, "--cpu", ",".join(cpus), "-o", outputs[0].path] + which + how,
            inputs = read + ctx.files.schedule + ctx.files.gpu_profile,
            tools = [compiler],
            outputs = outputs,
            mnemonic = "TenonCompile",
            progress_message = "Compiling kernel %{output}",
        )
        return outputs

    def emit(kind, cpus, suffix):
        return run(["lower", "--emit", kind], cpus, suffix)[0]

    cpus = _cpus(ctx)
    object, header = run(["build"], cpus, ".o", ".h")
    return [
        DefaultInfo(
            files = depset([object, header]),
            runfiles = ctx.runfiles().merge_all([dep[DefaultInfo].default_runfiles for dep in ctx.attr.deps]),
        ),
        _cc_info(ctx, header, object),
        OutputGroupInfo(
            schedule = [emit("schedule", [cpu], ".%s.schedule" % cpu) for cpu in cpus],
            ir = [emit("tir", [cpu], ".%s.tir" % cpu) for cpu in cpus] + [emit("llvm", cpus, ".ll")],
            asm = [emit("asm", cpus, ".s")] + ([emit("spirv-asm", cpus, ".spvasm")] if _is_for_vulkan(ctx) else []),
        ),
        TenonKernelInfo(
            compiler = compiler,
            flags = which + ["--const=%s=%s" % (key, file.short_path) for key, file in constants.items()] +
                    ["--cpu", min(cpus)] + (["--target", "vulkan"] if _is_for_vulkan(ctx) else []),
            object = object,
            runfiles = ctx.runfiles([compiler, object] + read),
            script = script,
        ),
    ]

tenon_library = rule(
    implementation = _tenon_library_impl,
    doc = "A kernel or a model as a C library: NAME.h, NAME.o and the runtime.",
    attrs = {
        "src": attr.label(allow_single_file = True, doc = "A script, or an ONNX model."),
        "data": attr.label_list(allow_files = True, doc = "The files beside a model that hold its weights."),
        "constants": attr.string_keyed_label_dict(allow_files = True, doc = "Arguments' names, and .npy files with their values."),
        "state": attr.string_dict(doc = "Outputs of a model, and the inputs that they update in place."),
        "generator": attr.label(executable = True, cfg = "exec", doc = "A program that prints one."),
        "function": attr.string(doc = "Which function, if there are several and none is main."),
        "symbol": attr.string(doc = "What C calls it. By default, the target's name."),
        "defines": attr.string_dict(doc = "Values for a script's constants, a model's named dimensions, or the generator."),
        "schedule": attr.label(allow_single_file = True, doc = "Steps, in place of the automatic ones."),
        "cpus": attr.string_list(doc = "One CPU, or several levels of x86-64."),
        "gpu": attr.string(values = ["", "portable", "nvidia"], doc = "Compiles for Vulkan."),
        "gpu_profile": attr.label(allow_single_file = True, doc = "The same, with a file from `tenon devices`."),
        "threads": attr.int(default = 8, doc = "How many the work is cut up for. Any number can run it."),
        "typical": attr.string_dict(doc = "The usual values of symbolic sizes, by name."),
        "strict_fp": attr.bool(doc = "Never fuse, reorder or replace float operations."),
        "unchecked": attr.bool(doc = "Leave out the run-time checks of indices."),
        "deps": attr.label_list(providers = [CcInfo], doc = "What T.call_extern calls."),
        "_aarch64": attr.label(default = "@platforms//cpu:aarch64"),
        "_x86_64": attr.label(default = "@platforms//cpu:x86_64"),
        "_compiler": attr.label(default = ":compiler", cfg = "exec"),
        "_target_compiler": attr.label(default = ":target_compiler"),
        "_dlpack": attr.label(default = "@dlpack"),
        "_runtime": attr.label(default = "//runtime"),
        "_vulkan": attr.label(default = "//runtime/vulkan"),
    },
    fragments = ["cpp"],
    provides = [CcInfo],
    toolchains = use_cc_toolchain(),
)
