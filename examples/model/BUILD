load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_test")
load("//:defs.bzl", "tenon_library", "tenon_test")

exports_files(["edges.onnx"])

tenon_library(
    name = "edges",
    src = "edges.onnx",
)

tenon_test(
    name = "edges_test",
    size = "small",
    inputs = {"width": "21"},
    library = ":edges",
)

cc_binary(
    name = "model",
    srcs = ["main.c"],
    # A C program needs no C++ library, though Bazel would name it.
    linkopts = ["-Wl,--as-needed"],
    deps = [":edges"],
)

cc_test(
    name = "model_test",
    size = "small",
    srcs = ["main.c"],
    deps = [":edges"],
)
