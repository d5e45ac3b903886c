"""A header that is included ahead of a target's sources, and may be compiled once for them all.

It is included whether or not it is precompiled, so that both ways compile the same text.
"""

load("@tenon_cc_api//:defs.bzl", "ACTION_NAMES", "CcInfo", "cc_common", "find_cc_toolchain", "use_cc_toolchain")

PrefixInfo = provider("The header, and what it takes to compile it.", fields = ["header", "context", "copts"])

# The first flag instantiates templates once, and not in every file. The rest make the output repeatable.
_CLANG_FLAGS = ["-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp"]

def _precompile(ctx, toolchain, header, context):
    def features_without(unwanted):
        return cc_common.configure_features(
            ctx = ctx,
            cc_toolchain = toolchain,
            requested_features = ctx.features,
            unsupported_features = ctx.disabled_features + unwanted,
        )

    # The header is in no module to check, but Clang wants it to have the flags of that check.
    features = features_without(["layering_check", "module_maps"])
    flags = _CLANG_FLAGS if toolchain.compiler == "clang" else ["-MD", "-MF/dev/null"]
    if cc_common.is_enabled(feature_configuration = features_without([]), feature_name = "layering_check"):
        flags = flags + ["-Xclang", "-fno-cxx-modules", "-fmodules-strict-decluse"]

    # GCC and Clang both look for this name beside a header that `-include` names.
    output = ctx.actions.declare_file(header.basename + ".gch", sibling = header)
    variables = cc_common.create_compile_variables(
        feature_configuration = features,
        cc_toolchain = toolchain,
        source_file = header.path,
        output_file = output.path,
        user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts + ctx.attr.copts + flags + ["-xc++-header"],
        include_directories = context.includes,
        quote_include_directories = context.quote_includes,
        system_include_directories = context.system_includes,
        preprocessor_defines = context.defines,
        use_pic = True,
    )
    action = {"action_name": ACTION_NAMES.cpp_compile, "feature_configuration": features}
    ctx.actions.run(
        executable = cc_common.get_tool_for_action(**action),
        arguments = cc_common.get_memory_inefficient_command_line(variables = variables, **action),
        env = cc_common.get_environment_variables(variables = variables, **action) | {"PWD": ""},
        # Clang records absolute paths. Bazel accepts those only in its own execution root.
        execution_requirements = {"no-cache": "", "no-remote": "", "no-sandbox": ""},
        inputs = depset([header], transitive = [context.headers, toolchain.all_files]),
        outputs = [output],
        mnemonic = "PrecompileHeader",
    )
    return output

def _prefix_header_impl(ctx):
    toolchain = find_cc_toolchain(ctx)
    context = cc_common.merge_cc_infos(cc_infos = [library[CcInfo] for library in ctx.attr.includes]).compilation_context
    header = ctx.actions.declare_file(ctx.label.name + "/" + ctx.file.src.basename)
    ctx.actions.expand_template(template = ctx.file.src, output = header)
    files = [header]
    if ctx.var.get("tenon_precompile") == "true" and toolchain.compiler in ("clang", "gcc"):
        files.append(_precompile(ctx, toolchain, header, context))

    # Only headers are passed on, so that no target is linked with more for having a prefix.
    own = cc_common.create_compilation_context(headers = depset(files))
    return [
        DefaultInfo(files = depset([header])),
        CcInfo(compilation_context = cc_common.merge_compilation_contexts(compilation_contexts = [own, context])),
        PrefixInfo(header = header, context = context, copts = ctx.attr.copts),
    ]

prefix_header = rule(
    implementation = _prefix_header_impl,
    attrs = {
        "copts": attr.string_list(doc = "Those of the targets that use it."),
        "includes": attr.label_list(providers = [CcInfo], doc = "The libraries whose headers it includes."),
        "src": attr.label(allow_single_file = True, mandatory = True),
    },
    fragments = ["cpp"],
    toolchains = use_cc_toolchain(),
)
