load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "clean_up",
    visibility = ["//:graph_users"],
    deps = [
        ":graph",
        ":types",
        "//support:diagnostic",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "clean_up_test",
    deps = [
        ":clean_up",
        ":graph",
        "//graph/onnx",
        "//graph/onnx:model_text",
        "//tests:support",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "editor",
    deps = [
        ":clean_up",
        ":graph",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "graph",
    srcs = [],
    visibility = ["//visibility:public"],
)

tenon_cc_library(
    name = "known_values",
    visibility = ["//:graph_users"],
    deps = [
        ":sizes",
        "//ir",
        "//support:lists",
        "//te",
        "//te:axis",
        "//te:tensor",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_library(
    name = "quantization",
    visibility = ["//:graph_users"],
    deps = [
        ":editor",
        ":graph",
        ":types",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "rewrites",
    visibility = ["//:graph_users"],
    deps = [
        ":editor",
        ":graph",
        ":types",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "rewrites_test",
    deps = [
        ":clean_up",
        ":graph",
        ":rewrites",
        "//graph/onnx",
        "//graph/onnx:model_text",
        "//support:lists",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "sizes",
    visibility = ["//:graph_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:polynomial",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir/script:printer",
        "//support:diagnostic",
        "//support:try",
        "//te",
        "//te:tensor",
        "//te:value",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "state",
    visibility = ["//:graph_users"],
    deps = [
        ":graph",
        ":types",
        "//support:diagnostic",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "state_test",
    deps = [
        ":graph",
        ":state",
        "//tests:support",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "summary",
    visibility = ["//:graph_users"],
    deps = [
        ":graph",
        ":types",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_library(
    name = "types",
    visibility = ["//:graph_users"],
    deps = [
        ":graph",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)
