load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_test")
load("@tenon//:defs.bzl", "tenon_benchmark", "tenon_library", "tenon_test")

COPTS = ["-std=c++20"]

cc_binary(
    name = "shader",
    srcs = ["shader.cc"],
    copts = COPTS,
    deps = [
        "@tenon//codegen/spirv",
        "@tenon//ir",
    ],
)

cc_binary(
    name = "jit",
    srcs = ["jit.cc"],
    copts = COPTS,
    deps = [
        "@tenon//driver",
        "@tenon//te",
    ],
)

# As tools, the two share the libraries that the rule's compiler is built from.
genrule(
    name = "run_both",
    outs = ["both.log"],
    cmd = "$(location :shader) >$@ && $(location :jit) >>$@",
    tools = [
        ":jit",
        ":shader",
    ],
)

tenon_library(
    name = "scale",
    src = "scale.tir",
    defines = {"FACTOR": "3"},
    schedule = "scale.schedule",
)

tenon_test(
    name = "scale_test",
    library = ":scale",
)

tenon_library(
    name = "scale_on_vulkan",
    src = "scale.tir",
    defines = {"FACTOR": "3"},
    gpu = "portable",
)

tenon_test(
    name = "shader_test",
    library = ":scale_on_vulkan",
)

tenon_benchmark(
    name = "scale_benchmark",
    inputs = {"n": "1000"},
    library = ":scale",
)

cc_binary(
    name = "generator",
    srcs = ["generator.cc"],
    copts = COPTS,
    deps = ["@tenon//te"],
)

tenon_library(
    name = "shift",
    defines = {"BY": "10"},
    generator = ":generator",
)

cc_test(
    name = "kernels_test",
    srcs = ["kernels_test.c"],
    deps = [
        ":scale",
        ":shift",
    ],
)

cc_binary(
    name = "trespasser",
    tags = ["manual"],
    deps = ["@tenon//transforms/normalize:simplify"],
)
