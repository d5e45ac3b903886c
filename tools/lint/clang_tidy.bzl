"""Runs clang-tidy as an aspect, so that Bazel caches it file by file."""

load("@tenon_cc_api//:defs.bzl", "CcInfo", "cc_common", "find_cc_toolchain", "use_cc_toolchain")
load("//tools/prefix:prefix_header.bzl", "PrefixInfo")

_PrecompiledInfo = provider("A precompiled header.", fields = ["file", "sources"])

# The paths in a precompiled header must hold in every sandbox.
_ENV = {"PWD": "/proc/self/cwd"}

# Without function bodies, no template of another library is instantiated. Tenon's own headers are
# linted in full with their sources.
_PRECOMPILE_FLAGS = ["-Xclang", "-skip-function-bodies", "-Xclang", "-fno-pch-timestamp"]

def _flags(ctx, context, copts):
    flags = ctx.actions.args()
    flags.add_all(copts)
    flags.add_all(context.defines, format_each = "-D%s")
    flags.add_all(context.includes, before_each = "-I")
    flags.add_all(context.quote_includes, before_each = "-iquote")
    flags.add_all(context.system_includes, before_each = "-isystem")

    # The compiler's own standard library, with clang-tidy's built-in headers.
    flags.add_all(["--no-default-config", "-nostdlibinc"])
    for folder in find_cc_toolchain(ctx).built_in_include_directories:
        if "/lib/clang/" not in folder:
            flags.add("-isystem" if "/c++" in folder else "-idirafter", folder)
    return flags

def _precompile(ctx, prefix):
    """clang-tidy is of another version than the compiler, so it needs its own precompiled header."""
    sources = depset([prefix.header], transitive = [prefix.context.headers])
    file = ctx.actions.declare_file(ctx.label.name + ".tidy.pch")
    ctx.actions.run(
        executable = ctx.file._clang,
        arguments = [
            _flags(ctx, prefix.context, prefix.copts + _PRECOMPILE_FLAGS),
            "-xc++-header",
            prefix.header.path,
            "-o" + file.path,
        ],
        env = _ENV,
        inputs = sources,
        outputs = [file],
        mnemonic = "PrecompileHeader",
    )
    return _PrecompiledInfo(file = file, sources = sources)

def _clang_tidy_impl(target, ctx):
    if PrefixInfo in target:
        return [_precompile(ctx, target[PrefixInfo])]
    sources = [
        file
        for file in getattr(ctx.rule.files, "srcs", [])
        if file.is_source and file.extension == "cc"
    ]
    if CcInfo not in target or not sources:
        return []

    private_deps = getattr(ctx.rule.attr, "implementation_deps", [])
    context = cc_common.merge_cc_infos(cc_infos = [each[CcInfo] for each in [target] + private_deps]).compilation_context
    prefixes = [dep[_PrecompiledInfo] for dep in ctx.rule.attr.deps + private_deps if _PrecompiledInfo in dep]
    flags = _flags(ctx, context, [flag for flag in ctx.rule.attr.copts if not flag.startswith("-include")])
    flags.add_all([prefix.file for prefix in prefixes], before_each = "-include-pch")

    # A formula takes its indices by value, as in `[](auto i)`, to read as briefly as Python.
    package = target.label.package
    has_formulas = package == "examples/te" or (package.split("/")[0] == "te" and ctx.rule.kind == "cc_test")
    exceptions = ["--checks=-performance-unnecessary-value-param"] if has_formulas else []

    stamps = []
    for source in sources:
        stamp = ctx.actions.declare_file("%s.%s.tidy" % (target.label.name, source.basename))
        ctx.actions.run_shell(
            command = 'stamp=$1; shift; "$@" >"$stamp" 2>&1 || { cat "$stamp"; exit 1; }',
            arguments = [
                stamp.path,
                ctx.file._clang_tidy.path,
                "--quiet",
                "--load=" + ctx.file._plugin.path,
                "--config-file=" + ctx.file._config.path,
                source.path,
            ] + exceptions + ["--", flags],
            env = _ENV,
            inputs = depset(
                [source, ctx.file._clang_tidy, ctx.file._config, ctx.file._plugin] + [prefix.file for prefix in prefixes],
                transitive = [context.headers] + [prefix.sources for prefix in prefixes],
            ),
            outputs = [stamp],
            mnemonic = "ClangTidy",
            progress_message = "Linting " + source.short_path,
        )
        stamps.append(stamp)
    return [OutputGroupInfo(clang_tidy = depset(stamps))]

clang_tidy = aspect(
    implementation = _clang_tidy_impl,
    attr_aspects = ["deps", "implementation_deps"],
    attrs = {
        "_clang": attr.label(default = "@tenon_lint//:bin/clang-22", allow_single_file = True),
        "_clang_tidy": attr.label(default = "@tenon_lint//:bin/clang-tidy", allow_single_file = True),
        "_config": attr.label(default = "//:.clang-tidy", allow_single_file = True),
        "_plugin": attr.label(default = ":own_code_only.so", allow_single_file = True),
    },
    toolchains = use_cc_toolchain(),
)
