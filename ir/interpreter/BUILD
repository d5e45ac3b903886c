load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "expr_runner",
    deps = [
        ":memory",
        ":rounding_error",
        "//ir",
        "//ir:c_functions",
        "//ir:calls",
        "//ir:entry_checks",
        "//ir:match_buffer",
        "//ir:threads",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:inlined_vector",
        "@com_google_absl//absl/functional:overload",
        "@com_google_absl//absl/log:absl_log",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "interpreter",
    visibility = ["//:ir_users"],
    deps = [
        ":expr_runner",
        ":stmt_runner",
        "//ir",
        "//ir:argument",
        "//ir:entry_checks",
        "//ir:index_arithmetic",
        "//ir:try",
        "//ir:workgroups",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/status",
        "@dlpack",
    ],
)

tenon_cc_test(
    name = "interpreter_test",
    deps = [
        ":interpreter",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "memory",
    deps = [
        ":rounding_error",
        "//ir",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)

tenon_cc_library(
    name = "rounding_error",
    deps = ["//ir"],
)

tenon_cc_library(
    name = "stmt_runner",
    deps = [
        ":expr_runner",
        "//ir",
        "//ir:reduction_nest",
        "//ir:threads",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/container:inlined_vector",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)
