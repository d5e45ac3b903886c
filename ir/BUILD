load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

# The data structures, and the ways to build, walk and compare them. They are themselves in
# //tools/prefix:compiler, and so cannot start with it.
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

tenon_cc_library(
    name = "ir",
    srcs = [],
    hdrs = [name + ".h" for name in CORE],
    visibility = ["//visibility:public"],
    deps = [":" + name for name in CORE],
)

tenon_cc_library(
    name = "attributes",
    visibility = ["//:ir_users"],
    deps = [
        ":ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "attributes_test",
    deps = [
        ":attributes",
        ":ir",
        "//ir/script:printer",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "build",
    prefix = None,
    deps = [
        ":data_type",
        ":expr",
        ":operation",
        ":scalar",
        ":span",
        ":stmt",
    ],
)

tenon_cc_test(
    name = "build_test",
    deps = [":ir"],
)

tenon_cc_library(
    name = "call_graph",
    visibility = ["//:ir_users"],
    deps = [
        ":attributes",
        ":calls",
        ":ir",
        "@com_google_absl//absl/container:flat_hash_set",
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
    name = "calls",
    visibility = ["//:ir_users"],
    deps = [":ir"],
)

tenon_cc_library(
    name = "data_type",
    prefix = None,
    deps = [
        "//support:check",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_test(
    name = "data_type_test",
    deps = [
        ":ir",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "device_program",
    srcs = [],
    visibility = ["//:ir_users"],
    deps = [":ir"],
)

tenon_cc_library(
    name = "dot_product",
    visibility = ["//:ir_users"],
    deps = [
        ":ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "dot_product_test",
    deps = [":dot_product"],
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
        ":ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "equality",
    prefix = None,
    deps = [
        ":data_type",
        ":expr",
        ":fields",
        ":function",
        ":scalar",
        ":stmt",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/hash",
    ],
)

tenon_cc_test(
    name = "equality_test",
    deps = [
        ":ir",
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

tenon_cc_test(
    name = "exits_test",
    deps = [
        ":exits",
        ":ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "expr",
    prefix = None,
    deps = [
        ":data_type",
        ":fields",
        ":operation",
        ":scalar",
        ":span",
        "//support:check",
    ],
)

tenon_cc_test(
    name = "expr_test",
    deps = [":ir"],
)

tenon_cc_library(
    name = "fields",
    srcs = [],
)

tenon_cc_library(
    name = "function",
    srcs = [],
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
        ":ir",
        "//support:try",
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
    name = "operation",
    prefix = None,
    deps = [
        ":data_type",
        ":scalar",
        "//support:check",
    ],
)

tenon_cc_test(
    name = "operation_test",
    deps = [":ir"],
)

tenon_cc_library(
    name = "program",
    srcs = [],
    visibility = ["//:ir_users"],
    deps = [
        ":ir",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)

tenon_cc_library(
    name = "rewrite",
    prefix = None,
    deps = [
        ":expr",
        ":fields",
        ":function",
        ":stmt",
        ":visit",
        "//support:check",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_test(
    name = "rewrite_test",
    deps = [
        ":ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "scalar",
    prefix = None,
    deps = [
        ":data_type",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_test(
    name = "scalar_test",
    deps = [":ir"],
)

tenon_cc_library(
    name = "span",
    prefix = None,
    deps = [
        "//support:diagnostic",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "span_test",
    deps = [
        ":ir",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_library(
    name = "stack",
    srcs = [],
    visibility = ["//:ir_users"],
)

tenon_cc_library(
    name = "stmt",
    prefix = None,
    deps = [
        ":data_type",
        ":expr",
        ":fields",
        ":span",
    ],
)

tenon_cc_test(
    name = "stmt_test",
    deps = [":ir"],
)

tenon_cc_library(
    name = "target",
    srcs = [],
    deps = [":stmt"],
)

tenon_cc_library(
    name = "threads",
    visibility = ["//:ir_users"],
    deps = [
        ":ir",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "threads_test",
    deps = [
        ":ir",
        ":threads",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "visit",
    prefix = None,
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
        ":ir",
        "//tests:support",
    ],
)
