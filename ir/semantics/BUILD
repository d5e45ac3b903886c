load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "argument",
    visibility = ["//:ir_users"],
    deps = [
        "//ir",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "assertion",
    visibility = ["//:ir_users"],
    deps = [
        "//ir",
        "//support:diagnostic",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "c_functions",
    linkopts = ["-ldl"],
    visibility = ["//:ir_users"],
    deps = [
        "//ir",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "c_functions_test",
    deps = [
        ":c_functions",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "entry_checks",
    visibility = ["//:ir_users"],
    deps = [
        ":assertion",
        ":overlap_checks",
        "//ir",
        "//ir:effects",
        "//support:lists",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "index_arithmetic",
    visibility = ["//:ir_users"],
    deps = [
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "index_arithmetic_test",
    deps = [
        ":index_arithmetic",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "match_buffer",
    visibility = ["//:ir_users"],
    deps = [
        "//ir",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_library(
    name = "matrix_product",
    visibility = ["//:ir_users"],
    deps = ["//ir"],
)

tenon_cc_test(
    name = "matrix_product_test",
    deps = [
        ":matrix_product",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "overlap_checks",
    visibility = ["//:ir_users"],
    deps = [
        "//ir",
        "//ir:calls",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "overlap_checks_test",
    deps = [
        ":argument",
        ":overlap_checks",
        "//ir/interpreter",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "private_copies",
    visibility = ["//:ir_users"],
    deps = [
        "//ir",
        "//support:try",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "private_copies_test",
    deps = [
        ":private_copies",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "reduction_nest",
    visibility = ["//:ir_users"],
    deps = [
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_test(
    name = "reduction_nest_test",
    deps = [
        ":reduction_nest",
        "//ir",
        "//ir/script:printer",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "scoped_memory",
    visibility = ["//:ir_users"],
    deps = [
        "//ir",
        "//ir:attributes",
        "//ir:effects",
        "//ir:threads",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "scoped_memory_test",
    deps = [
        ":scoped_memory",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "sums",
    visibility = ["//:ir_users"],
    deps = [
        "//ir",
        "//ir:effects",
    ],
)

tenon_cc_test(
    name = "sums_test",
    deps = [
        ":sums",
        "//ir",
        "//ir/script:printer",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "tables",
    visibility = ["//:ir_users"],
    deps = [
        "//ir",
        "//ir:effects",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "tables_test",
    deps = [
        ":tables",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "turns",
    visibility = ["//:ir_users"],
    deps = [
        "//ir",
        "//ir:effects",
        "//ir:threads",
    ],
)

tenon_cc_library(
    name = "workgroups",
    visibility = ["//:ir_users"],
    deps = [
        ":private_copies",
        ":reduction_nest",
        ":scoped_memory",
        ":turns",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "workgroups_test",
    deps = [
        ":workgroups",
        "//ir",
        "//tests:support",
    ],
)
