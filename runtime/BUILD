load("//tools:cc.bzl", "FREESTANDING", "tenon_cc_library", "tenon_cc_test")

exports_files(
    [
        "abi.h",
        "context.h",
    ],
    visibility = ["//:driver_users"],
)

# For the test that builds the runtime with a cross compiler.
filegroup(
    name = "sources",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["*_test.cc"],
    ) + [
        "//support:cpu_budget.cc",
        "//support:cpu_budget.h",
    ],
    visibility = ["//tests:__subpackages__"],
)

tenon_cc_library(
    name = "abi",
    srcs = [],
    visibility = ["//visibility:public"],
)

tenon_cc_library(
    name = "ffi",
    copts = FREESTANDING,
    visibility = ["//:runtime_users"],
    deps = [
        ":abi",
        ":runtime",  # Defines what abi.h declares.
    ],
)

tenon_cc_test(
    name = "ffi_test",
    deps = [
        ":abi",
        ":ffi",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "runtime",
    srcs = ["context.cc"],
    hdrs = ["context.h"],
    copts = FREESTANDING,
    visibility = ["//visibility:public"],
    deps = [
        ":abi",
        ":thread_pool",
        ":workspace",
        "//support:cpu_budget",
    ],
)

tenon_cc_library(
    name = "thread_pool",
    copts = FREESTANDING,
    linkopts = ["-pthread"],
    deps = [":abi"],
)

tenon_cc_test(
    name = "thread_pool_test",
    deps = [
        ":abi",
        ":thread_pool",
    ],
)

tenon_cc_library(
    name = "workspace",
    copts = FREESTANDING,
    deps = [":abi"],
)

tenon_cc_test(
    name = "workspace_test",
    deps = [
        ":abi",
        ":workspace",
    ],
)
