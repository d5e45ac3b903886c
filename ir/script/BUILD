load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "bounds",
    deps = ["//ir"],
)

tenon_cc_library(
    name = "builtins",
    deps = [
        ":operators",
        ":syntax",
        ":value",
        "//ir",
        "//ir:threads",
        "//ir:try",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "evaluator",
    visibility = ["//:ir_users"],
    deps = [
        ":builtins",
        ":lexer",
        ":operators",
        ":syntax",
        ":value",
        "//ir",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "expr_printer",
    visibility = ["//:ir_users"],
    deps = [
        ":bounds",
        ":syntax",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:overload",
        "@com_google_absl//absl/log:absl_log",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "function_reader",
    deps = [
        ":builtins",
        ":evaluator",
        ":header",
        ":operators",
        ":syntax",
        ":value",
        "//ir",
        "//ir:threads",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "header",
    visibility = ["//:ir_users"],
    deps = [
        ":builtins",
        ":operators",
        ":value",
        "//ir",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "lexer",
    visibility = ["//:ir_users"],
    deps = [
        "//ir",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "lexer_test",
    deps = [
        ":lexer",
        "//ir",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "operators",
    deps = [
        ":bounds",
        ":value",
        "//ir",
        "//ir:try",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "parser",
    visibility = ["//visibility:public"],
    deps = [
        ":evaluator",
        ":function_reader",
        ":operators",
        ":syntax",
        ":value",
        "//ir",
        "//ir:try",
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
        "//ir:index_arithmetic",
        "//tests:support",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "syntax",
    visibility = ["//:ir_users"],
    deps = [
        ":lexer",
        "//ir",
        "//ir:argument",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "syntax_test",
    deps = [
        ":syntax",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "value",
    visibility = ["//:ir_users"],
    deps = [
        "//ir",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:overload",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)
