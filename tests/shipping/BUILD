load("//:defs.bzl", "tenon_library")
load("//tools:cc.bzl", "tenon_cc_test")

tenon_library(
    name = "stages",
    src = "stages.tir",
    defines = {"WIDTH": "20000"},
)

tenon_cc_test(
    name = "allocation_test",
    linkopts = ["-Wl,--wrap=" + name for name in [
        "aligned_alloc",
        "calloc",
        "malloc",
    ]],
    deps = [":stages"],
)

tenon_cc_test(
    name = "aarch64_test",
    size = "medium",
    data = [
        "//benchmarks:kernels",
        "//runtime:sources",
    ],
    deps = [
        "//codegen/llvm:cpu",
        "//driver",
        "//driver:call",
        "//driver:lower",
        "//driver:verify",
        "//driver/aot:c_header",
        "//driver/data:tensor",
        "//ir",
        "//support:files",
        "//te/ops:blocks",
        "//tests:block_products",
        "//tests:kernel_cases",
        "//tests:support",
        "@com_google_absl//absl/strings",
        "@tenon_aarch64//:prefix",
    ],
)
