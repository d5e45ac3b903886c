load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "interpreter",
    visibility = ["//:ir_users"],
    deps = [
        ":expr_runner",
        ":rounding_error",
        ":stmt_runner",
        "//ir",
        "//ir/semantics:argument",
        "//ir/semantics:entry_checks",
        "//ir/semantics:index_arithmetic",
        "//ir/semantics:matrix_product",
        "//ir/semantics:tables",
        "//ir/semantics:workgroups",
        "//support:try",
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
    name = "expr_runner",
    deps = [
        ":memory",
        ":rounding_error",
        ":running_sum",
        "//ir",
        "//ir:calls",
        "//ir:threads",
        "//ir/semantics:assertion",
        "//ir/semantics:c_functions",
        "//ir/semantics:entry_checks",
        "//ir/semantics:match_buffer",
        "//support:check",
        "//support:diagnostic",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:inlined_vector",
        "@com_google_absl//absl/functional:overload",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "memory",
    deps = [
        ":rounding_error",
        ":running_sum",
        "//ir",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)

tenon_cc_library(
    name = "rounding_error",
    visibility = ["//:ir_users"],
    deps = [
        "//ir",
        "//ir/semantics:sums",
    ],
)

tenon_cc_library(
    name = "running_sum",
    deps = [
        ":rounding_error",
        "//ir",
        "//ir/semantics:sums",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/container:inlined_vector",
    ],
)

tenon_cc_test(
    name = "running_sum_test",
    deps = [
        ":rounding_error",
        ":running_sum",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "stmt_runner",
    deps = [
        ":expr_runner",
        ":rounding_error",
        ":running_sum",
        "//ir",
        "//ir:threads",
        "//ir/semantics:reduction_nest",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/container:inlined_vector",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)
