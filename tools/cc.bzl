"""C++ rules with Tenon's flags, so that no target depends on a .bazelrc."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")

_COPTS = [
    "-std=c++20",
    # The interpreter defines what a program means, so its own arithmetic is not fused.
    "-ffp-contract=off",
    "-Wall",
    "-Wextra",
    "-Wno-missing-field-initializers",
    "-Wno-sign-compare",
] + select({
    # GCC's flow analysis raises false alarms inside std::variant and std::optional.
    Label(":gcc"): ["-Wno-error"],
    "//conditions:default": [],
})

_FEATURES = ["layering_check"]

def tenon_cc_library(name, srcs = None, hdrs = None, copts = [], **kwargs):
    """A library, by default `name`.h and `name`.cc, included as tenon/PACKAGE/`name`.h."""
    cc_library(
        name = name,
        srcs = [name + ".cc"] if srcs == None else srcs,
        hdrs = [name + ".h"] if hdrs == None else hdrs,
        copts = _COPTS + copts,
        features = _FEATURES,
        include_prefix = "tenon/" + native.package_name(),
        linkstatic = True,
        **kwargs
    )

def tenon_cc_binary(name, **kwargs):
    cc_binary(name = name, copts = _COPTS, features = _FEATURES, **kwargs)

def tenon_cc_example(name, srcs, deps, env = {}, **kwargs):
    """A program, and a test `name`_test that runs it."""
    tenon_cc_binary(name = name, srcs = srcs, env = env, deps = deps, **kwargs)
    cc_test(name = name + "_test", size = "small", srcs = srcs, copts = _COPTS, env = env, deps = deps)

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
        # Optimizing a test's own code takes longer than running it.
        copts = _COPTS + ["-O0", "-U_FORTIFY_SOURCE"],
        features = _FEATURES,
        linkstatic = True,
        deps = deps + [
            "@com_google_googletest//:gtest",
            "@com_google_googletest//:gtest_main",
        ],
        **kwargs
    )
