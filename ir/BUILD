load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

# The data structures, and the ways to build, walk and compare them.
CORE = [
    "build",
    "data_type",
    "equality",
    "expr",
    "fields",
    "function",
    "operation",
    "rewrite",
    "scalar",
    "span",
    "stmt",
    "target",
    "visit",
]

tenon_cc_test(
    name = "c_functions_test",
    deps = [
        ":c_functions",
        ":ir",
        "//tests:support",
    ],
)

tenon_cc_test(
    name = "call_graph_test",
    deps = [
        ":call_graph",
        ":ir",
        "//ir/script:parser",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "dot_product",
    visibility = ["//:ir_users"],
    deps = [
        ":build",
        ":equality",
        ":target",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "dot_product_test",
    deps = [":dot_product"],
)

tenon_cc_test(
    name = "exits_test",
    deps = [
        ":exits",
        ":ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "ir",
    srcs = [],
    hdrs = [name + ".h" for name in CORE],
    visibility = ["//visibility:public"],
    deps = [":" + name for name in CORE],
)

tenon_cc_library(
    name = "argument",
    visibility = ["//:ir_users"],
    deps = [
        ":function",
        ":scalar",
        ":span",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "assertion",
    visibility = ["//:ir_users"],
    deps = [
        ":span",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "build",
    visibility = ["//:ir_users"],
    deps = [
        ":data_type",
        ":expr",
        ":operation",
        ":scalar",
        ":stmt",
    ],
)

tenon_cc_test(
    name = "build_test",
    deps = [
        ":build",
        ":data_type",
        ":expr",
        ":operation",
    ],
)

tenon_cc_library(
    name = "c_functions",
    visibility = ["//:ir_users"],
    deps = [
        ":ir",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "call_graph",
    visibility = ["//:ir_users"],
    deps = [
        ":calls",
        ":ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_library(
    name = "calls",
    visibility = ["//:ir_users"],
    deps = [":ir"],
)

tenon_cc_library(
    name = "data_type",
    visibility = ["//:ir_users"],
    deps = [
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/log:absl_check",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_test(
    name = "data_type_test",
    deps = [
        ":data_type",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "device_program",
    srcs = [],
    visibility = ["//:ir_users"],
    deps = [":function"],
)

tenon_cc_library(
    name = "effects",
    visibility = ["//:ir_users"],
    deps = [
        ":calls",
        ":ir",
        ":threads",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "effects_test",
    deps = [
        ":effects",
        ":function",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "entry_checks",
    visibility = ["//:ir_users"],
    deps = [
        ":assertion",
        ":build",
        ":data_type",
        ":effects",
        ":expr",
        ":function",
        ":operation",
        ":overlap_checks",
        ":scalar",
        ":span",
        ":stmt",
        ":trusted_arguments",
        ":visit",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "equality",
    visibility = ["//:ir_users"],
    deps = [
        ":data_type",
        ":expr",
        ":fields",
        ":function",
        ":scalar",
        ":stmt",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/hash",
    ],
)

tenon_cc_test(
    name = "equality_test",
    deps = [
        ":build",
        ":data_type",
        ":equality",
        ":expr",
        ":function",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "exits",
    visibility = ["//:ir_users"],
    deps = [
        ":ir",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_library(
    name = "expr",
    visibility = ["//:ir_users"],
    deps = [
        ":data_type",
        ":fields",
        ":operation",
        ":scalar",
        ":span",
        "@com_google_absl//absl/log:absl_check",
    ],
)

tenon_cc_test(
    name = "expr_test",
    deps = [
        ":data_type",
        ":expr",
        ":operation",
    ],
)

tenon_cc_library(
    name = "fields",
    srcs = [],
    visibility = ["//:ir_users"],
)

tenon_cc_library(
    name = "function",
    srcs = [],
    visibility = ["//:ir_users"],
    deps = [
        ":data_type",
        ":expr",
        ":fields",
        ":span",
        ":stmt",
        ":target",
    ],
)

tenon_cc_library(
    name = "gpu",
    visibility = ["//visibility:public"],
    deps = [
        ":data_type",
        ":span",
        ":try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "gpu_test",
    deps = [
        ":gpu",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "index_arithmetic",
    visibility = ["//:ir_users"],
    deps = [
        ":build",
        ":data_type",
        ":equality",
        ":expr",
        ":function",
        ":ir",
        ":operation",
        ":rewrite",
        ":span",
        ":stmt",
        ":visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "index_arithmetic_test",
    deps = [
        ":equality",
        ":function",
        ":index_arithmetic",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "match_buffer",
    visibility = ["//:ir_users"],
    deps = [
        ":build",
        ":data_type",
        ":expr",
        ":rewrite",
        ":stmt",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_library(
    name = "operation",
    visibility = ["//:ir_users"],
    deps = [
        ":data_type",
        ":scalar",
        "@com_google_absl//absl/log:absl_log",
    ],
)

tenon_cc_test(
    name = "operation_test",
    deps = [
        ":data_type",
        ":operation",
        ":scalar",
    ],
)

tenon_cc_library(
    name = "overlap_checks",
    visibility = ["//:ir_users"],
    deps = [
        ":build",
        ":calls",
        ":data_type",
        ":expr",
        ":scalar",
        ":stmt",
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
    name = "reduction_nest",
    visibility = ["//:ir_users"],
    deps = [
        ":build",
        ":effects",
        ":expr",
        ":operation",
        ":rewrite",
        ":stmt",
        ":threads",
        ":visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_test(
    name = "reduction_nest_test",
    deps = [
        ":function",
        ":reduction_nest",
        ":stmt",
        "//ir/script:printer",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "rewrite",
    visibility = ["//:ir_users"],
    deps = [
        ":expr",
        ":fields",
        ":function",
        ":stmt",
        ":visit",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/log:absl_check",
    ],
)

tenon_cc_test(
    name = "rewrite_test",
    deps = [
        ":build",
        ":data_type",
        ":expr",
        ":function",
        ":rewrite",
        ":stmt",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "rows",
    visibility = ["//:ir_users"],
    deps = [
        ":build",
        ":data_type",
        ":expr",
        ":rewrite",
        ":span",
        ":stmt",
        ":try",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "rows_test",
    deps = [
        ":build",
        ":expr",
        ":function",
        ":rows",
        ":stmt",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "scalar",
    visibility = ["//:ir_users"],
    deps = [
        ":data_type",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_test(
    name = "scalar_test",
    deps = [
        ":data_type",
        ":scalar",
    ],
)

tenon_cc_library(
    name = "scoped_memory",
    visibility = ["//:ir_users"],
    deps = [
        ":effects",
        ":expr",
        ":rewrite",
        ":stmt",
        ":threads",
        ":visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "scoped_memory_test",
    deps = [
        ":function",
        ":scoped_memory",
        ":stmt",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "span",
    visibility = ["//:ir_users"],
    deps = [
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "span_test",
    deps = [
        ":span",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_library(
    name = "stmt",
    visibility = ["//:ir_users"],
    deps = [
        ":data_type",
        ":expr",
        ":fields",
        ":span",
    ],
)

tenon_cc_test(
    name = "stmt_test",
    deps = [
        ":expr",
        ":scalar",
        ":stmt",
    ],
)

tenon_cc_library(
    name = "sums",
    visibility = ["//:ir_users"],
    deps = [
        ":build",
        ":data_type",
        ":effects",
        ":equality",
        ":expr",
        ":operation",
        ":stmt",
        ":visit",
    ],
)

tenon_cc_test(
    name = "sums_test",
    deps = [
        ":data_type",
        ":expr",
        ":function",
        ":stmt",
        ":sums",
        "//ir/script:printer",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "tables",
    visibility = ["//:ir_users"],
    deps = [
        ":build",
        ":data_type",
        ":effects",
        ":expr",
        ":function",
        ":rewrite",
        ":span",
        ":stmt",
        ":visit",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "tables_test",
    deps = [
        ":function",
        ":tables",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "target",
    srcs = [],
    visibility = ["//:ir_users"],
    deps = [":stmt"],
)

tenon_cc_library(
    name = "threads",
    visibility = ["//:ir_users"],
    deps = [
        ":build",
        ":data_type",
        ":expr",
        ":operation",
        ":span",
        ":stmt",
        ":visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "threads_test",
    deps = [
        ":function",
        ":threads",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "concurrently",
    linkopts = ["-pthread"],
    visibility = ["//:ir_users"],
    deps = ["@com_google_absl//absl/functional:function_ref"],
)

tenon_cc_test(
    name = "concurrently_test",
    deps = [":concurrently"],
)

tenon_cc_library(
    name = "try",
    srcs = [],
    visibility = ["//:ir_users"],
    deps = [
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "turns",
    visibility = ["//:ir_users"],
    deps = [
        ":build",
        ":data_type",
        ":effects",
        ":expr",
        ":rewrite",
        ":stmt",
        ":threads",
        ":visit",
    ],
)

tenon_cc_library(
    name = "visit",
    visibility = ["//:ir_users"],
    deps = [
        ":expr",
        ":fields",
        ":function",
        ":stmt",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_test(
    name = "visit_test",
    deps = [
        ":build",
        ":data_type",
        ":expr",
        ":function",
        ":visit",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "workgroups",
    visibility = ["//:ir_users"],
    deps = [
        ":build",
        ":data_type",
        ":effects",
        ":equality",
        ":expr",
        ":function",
        ":operation",
        ":reduction_nest",
        ":rewrite",
        ":rows",
        ":scoped_memory",
        ":span",
        ":stmt",
        ":threads",
        ":try",
        ":turns",
        ":visit",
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
        ":function",
        ":workgroups",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "stack",
    srcs = [],
    visibility = ["//:ir_users"],
)

tenon_cc_library(
    name = "marks",
    srcs = [],
    visibility = ["//:ir_users"],
)

tenon_cc_library(
    name = "trusted_arguments",
    srcs = [],
    visibility = ["//:ir_users"],
)
