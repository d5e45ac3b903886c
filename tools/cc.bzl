"""C++ rules with Tenon's flags, so that no target depends on a .bazelrc."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")

COPTS = [
    "-std=c++20",
    # The interpreter defines what a program means, so its own arithmetic is not fused.
    "-ffp-contract=off",
    # A precompiled header serves only code that is as position-independent as itself.
    "-fPIC",
    "-Wall",
    "-Wextra",
    "-Wno-missing-field-initializers",
    "-Wno-sign-compare",
] + select({
    # GCC's flow analysis raises false alarms inside std::variant and std::optional.
    # The second flag has it tell Bazel of the headers inside a precompiled one, as Clang does.
    Label(":gcc"): ["-Wno-error", "-fpch-deps"],
    "//conditions:default": [],
})

# Optimizing a test's own code takes longer than running it.
TEST_COPTS = COPTS + ["-O0", "-U_FORTIFY_SOURCE"]

FEATURES = ["layering_check"]

# A prefix header is in no module, so the layering check refuses it unless it is precompiled.
_PREFIXED_FEATURES = select({
    Label(":precompiles"): FEATURES,
    "//conditions:default": ["-layering_check"],
})

# `tenon build` links the runtime with a C compiler, so it must not need libstdc++.
FREESTANDING = [
    "-fno-exceptions",
    "-fno-rtti",
]

def _prefixes(name):
    return [str(Label("//tools/prefix:" + name))] if name else []

def _including(prefixes):
    return ["-include$(location %s)" % prefix for prefix in prefixes]

def _check_header(name, header):
    """Compiles a public header by itself, as its users do. A prefix could hide a missing include."""
    native.genrule(
        name = name + "_includer",
        outs = [name + "_includer.cc"],
        cmd = "echo '#include \"tenon/%s/%s\"' >$@" % (native.package_name(), header),
    )
    cc_library(name = name + "_header_check", srcs = [name + "_includer.cc"], copts = COPTS, linkstatic = True, deps = [name])

def tenon_cc_library(name, srcs = None, hdrs = None, copts = [], prefix = "compiler", implementation_deps = [], **kwargs):
    """A library, by default `name`.h and `name`.cc, included as tenon/PACKAGE/`name`.h.

    Args:
      name: The target, and by default its files.
      srcs: The sources, if they are not `name`.cc.
      hdrs: The headers, if they are not `name`.h.
      copts: Flags besides Tenon's own.
      prefix: The header of //tools/prefix that the sources start with, or None. Each holds the
        IR's headers, so the layers below the IR get none.
      implementation_deps: Those whose headers the library's users must not see.
      **kwargs: Passed on to cc_library.
    """
    is_below_ir = native.package_name().split("/")[0] in ("runtime", "support", "tools")
    prefixes = _prefixes(None if srcs == [] or is_below_ir else prefix)
    if kwargs.get("visibility") == ["//visibility:public"] and srcs != [] and not is_below_ir:
        _check_header(name, hdrs[0] if hdrs else name + ".h")
    cc_library(
        name = name,
        srcs = [name + ".cc"] if srcs == None else srcs,
        hdrs = [name + ".h"] if hdrs == None else hdrs,
        copts = COPTS + copts + _including(prefixes),
        features = _PREFIXED_FEATURES,
        implementation_deps = implementation_deps + prefixes,
        include_prefix = "tenon/" + native.package_name(),
        linkstatic = True,
        **kwargs
    )

def tenon_cc_binary(name, **kwargs):
    cc_binary(name = name, copts = COPTS, features = FEATURES, **kwargs)

def tenon_cc_example(name, srcs, deps, env = {}, **kwargs):
    """A program, and a test `name`_test that runs it."""
    tenon_cc_binary(name = name, srcs = srcs, env = env, deps = deps, **kwargs)
    cc_test(name = name + "_test", size = "small", srcs = srcs, copts = COPTS, env = env, deps = deps)

def tenon_cc_fuzzer(name, deps):
    """A libFuzzer program made of `name`.cc. It needs --config=libfuzzer to be of use."""

    # Every build compiles the code, so that it cannot rot.
    tenon_cc_library(name = name + "_entry", srcs = [name + ".cc"], hdrs = [], deps = deps, alwayslink = True)
    cc_binary(name = name, linkopts = ["-fsanitize=fuzzer"], tags = ["manual"], deps = [name + "_entry"])

def tenon_cc_test(name, deps, size = "small", **kwargs):
    """A GoogleTest program made of `name`.cc."""
    cc_test(
        name = name,
        size = size,
        srcs = [name + ".cc"],
        features = _PREFIXED_FEATURES,
        linkstatic = True,
        copts = TEST_COPTS + _including(_prefixes("test")),
        deps = deps + _prefixes("test") + [
            "@com_google_googletest//:gtest",
            "@com_google_googletest//:gtest_main",
        ],
        **kwargs
    )
