load("//tools:cc.bzl", "FREESTANDING", "tenon_cc_library", "tenon_cc_test")

exports_files(
    [
        "cpu_budget.cc",
        "cpu_budget.h",
    ],
    visibility = ["//runtime:__pkg__"],
)

tenon_cc_library(
    name = "check",
    # A project may turn exceptions off for all else.
    copts = ["-fexceptions"],
    visibility = ["//:support_users"],
)

tenon_cc_test(
    name = "check_test",
    deps = [":check"],
)

tenon_cc_library(
    name = "concurrently",
    linkopts = ["-pthread"],
    visibility = ["//:support_users"],
    deps = [
        ":cpu_budget",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_test(
    name = "concurrently_test",
    deps = [":concurrently"],
)

tenon_cc_library(
    name = "cpu_budget",
    copts = FREESTANDING,
    visibility = ["//:support_users"],
)

tenon_cc_test(
    name = "cpu_budget_test",
    deps = [":cpu_budget"],
)

tenon_cc_library(
    name = "diagnostic",
    visibility = ["//visibility:public"],
    deps = [
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:cord",
    ],
)

tenon_cc_test(
    name = "diagnostic_test",
    deps = [
        ":diagnostic",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_library(
    name = "files",
    visibility = ["//:support_users"],
    deps = [
        ":diagnostic",
        ":held_signals",
        ":try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/cleanup",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "files_test",
    deps = [
        ":files",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "held_signals",
    visibility = ["//:support_users"],
)

tenon_cc_test(
    name = "held_signals_test",
    deps = [":held_signals"],
)

tenon_cc_library(
    name = "lists",
    srcs = [],
    visibility = ["//:support_users"],
    deps = [
        ":try",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "lists_test",
    deps = [":lists"],
)

tenon_cc_library(
    name = "try",
    srcs = [],
    visibility = ["//:support_users"],
    deps = [
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)
