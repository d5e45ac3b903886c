load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "expr_printer",
    visibility = ["//:ir_users"],
    deps = [
        "//ir",
        "//ir:calls",
        "//ir/script/python:syntax",
        "//ir/script/values:bounds",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:overload",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "parser",
    visibility = ["//visibility:public"],
    deps = [
        "//ir",
        "//ir:call_graph",
        "//ir/script/python:grammar",
        "//ir/script/python:syntax",
        "//ir/script/statements:dialect",
        "//ir/script/statements:function_reader",
        "//ir/script/statements:signature",
        "//ir/script/values:constants",
        "//ir/script/values:evaluator",
        "//ir/script/values:names",
        "//ir/script/values:value",
        "//support:diagnostic",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "parser_test",
    deps = [
        ":parser",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "printer",
    visibility = ["//visibility:public"],
    deps = [
        ":expr_printer",
        "//ir",
        "//ir:attributes",
        "//ir:calls",
        "//ir:effects",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "printer_test",
    deps = [
        ":printer",
        "//ir",
        "//ir/semantics:index_arithmetic",
        "//tests:support",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)
