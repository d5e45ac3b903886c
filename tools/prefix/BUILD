# The headers that tools/cc.bzl includes ahead of the sources.
load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools:cc.bzl", "COPTS", "FEATURES", "TEST_COPTS")
load(":prefix_header.bzl", "prefix_header")

package(
    default_visibility = ["//:__subpackages__"],
    features = FEATURES,
)

cc_library(
    name = "compiler_includes",
    textual_hdrs = ["compiler.h"],
    deps = [
        "//ir",
        "@com_google_absl//absl/status:statusor",
    ],
)

prefix_header(
    name = "compiler",
    src = "compiler.h",
    copts = COPTS,
    includes = [":compiler_includes"],
)

prefix_header(
    name = "llvm",
    src = "llvm.h",
    copts = COPTS,
    includes = [
        ":compiler_includes",
        "@tenon_llvm//:llvm",
    ],
)

prefix_header(
    name = "test",
    testonly = True,
    src = "test.h",
    copts = TEST_COPTS,
    includes = [
        ":compiler_includes",
        "//tests:support",
        "@com_google_googletest//:gtest",
    ],
)
