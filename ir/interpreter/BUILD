load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "expr_runner",
    deps = [
        ":memory",
        ":rounding_error",
        ":running_sum",
        "//ir",
        "//ir:assertion",
        "//ir:build",
        "//ir:c_functions",
        "//ir:calls",
        "//ir:data_type",
        "//ir:entry_checks",
        "//ir:expr",
        "//ir:match_buffer",
        "//ir:operation",
        "//ir:scalar",
        "//ir:span",
        "//ir:stmt",
        "//ir:threads",
        "//ir:visit",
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
        ":rounding_error",
        ":stmt_runner",
        "//ir",
        "//ir:argument",
        "//ir:data_type",
        "//ir:entry_checks",
        "//ir:function",
        "//ir:index_arithmetic",
        "//ir:scalar",
        "//ir:tables",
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
        "//ir:function",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "memory",
    deps = [
        ":rounding_error",
        ":running_sum",
        "//ir",
        "//ir:data_type",
        "//ir:scalar",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)

tenon_cc_library(
    name = "rounding_error",
    visibility = ["//:ir_users"],
    deps = [
        "//ir",
        "//ir:data_type",
        "//ir:operation",
        "//ir:scalar",
        "//ir:sums",
    ],
)

tenon_cc_library(
    name = "running_sum",
    visibility = ["//:ir_users"],
    deps = [
        ":rounding_error",
        "//ir:data_type",
        "//ir:expr",
        "//ir:operation",
        "//ir:scalar",
        "//ir:stmt",
        "//ir:sums",
        "//ir:visit",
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
        "//ir:function",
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
        "//ir:build",
        "//ir:expr",
        "//ir:reduction_nest",
        "//ir:scalar",
        "//ir:span",
        "//ir:stmt",
        "//ir:threads",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/container:inlined_vector",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)
