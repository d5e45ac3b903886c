load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "assignments",
    deps = [
        ":body_builder",
        ":buffers",
        ":dialect",
        ":evaluator",
        ":names",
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
    name = "body_builder",
    deps = [
        ":buffers",
        ":dialect",
        ":evaluator",
        ":header",
        ":names",
        ":syntax",
        ":value",
        "//ir",
        "//ir:build",
        "//ir:data_type",
        "//ir:expr",
        "//ir:rewrite",
        "//ir:span",
        "//ir:stmt",
        "//ir:threads",
        "//ir:try",
        "//ir:visit",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "bounds",
    deps = ["//ir"],
)

tenon_cc_library(
    name = "buffers",
    deps = [
        ":suggestion",
        ":value",
        "//ir",
        "//ir:calls",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "builtins",
    deps = [
        ":buffers",
        ":derived_maths",
        ":foreign_calls",
        ":literals",
        ":names",
        ":operators",
        ":python_builtins",
        ":suggestion",
        ":syntax",
        ":value",
        "//ir",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/types:span",
    ],
)

tenon_cc_library(
    name = "constants",
    deps = [
        ":evaluator",
        ":lexer",
        ":syntax",
        ":value",
        "//ir",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "derived_maths",
    deps = [
        ":operators",
        ":value",
        "//ir",
        "//ir:build",
        "//ir:data_type",
        "//ir:expr",
        "//ir:operation",
        "//ir:scalar",
        "//ir:span",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/types:span",
    ],
)

tenon_cc_library(
    name = "dialect",
    deps = [
        ":syntax",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "evaluator",
    srcs = [
        "closures.cc",
        "evaluator.cc",
        "subscripts.cc",
    ],
    visibility = ["//:ir_users"],
    deps = [
        ":buffers",
        ":builtins",
        ":foreign_calls",
        ":grammar",
        ":lexer",
        ":literals",
        ":names",
        ":operators",
        ":python_builtins",
        ":suggestion",
        ":syntax",
        ":value",
        "//ir",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/cleanup",
        "@com_google_absl//absl/container:flat_hash_map",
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
        "//ir:build",
        "//ir:calls",
        "//ir:data_type",
        "//ir:expr",
        "//ir:operation",
        "//ir:scalar",
        "//ir:stmt",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:overload",
        "@com_google_absl//absl/log:absl_log",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "foreign_calls",
    deps = [
        ":value",
        "//ir",
        "//ir:calls",
        "//ir:threads",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/types:span",
    ],
)

tenon_cc_library(
    name = "function_reader",
    deps = [
        ":assignments",
        ":body_builder",
        ":builtins",
        ":dialect",
        ":evaluator",
        ":header",
        ":loops",
        ":scoped_calls",
        ":signature",
        ":syntax",
        ":value",
        "//ir",
        "//ir:data_type",
        "//ir:exits",
        "//ir:expr",
        "//ir:function",
        "//ir:operation",
        "//ir:span",
        "//ir:stmt",
        "//ir:try",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/cleanup",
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
        ":buffers",
        ":builtins",
        ":names",
        ":operators",
        ":value",
        "//ir",
        "//ir:build",
        "//ir:effects",
        "//ir:expr",
        "//ir:function",
        "//ir:rewrite",
        "//ir:span",
        "//ir:stmt",
        "//ir:target",
        "//ir:try",
        "//ir:visit",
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
    name = "literals",
    deps = [
        ":value",
        "//ir",
        "//ir:try",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "loops",
    deps = [
        ":body_builder",
        ":evaluator",
        ":operators",
        ":suggestion",
        ":syntax",
        ":value",
        "//ir",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "names",
    deps = [
        ":value",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "operators",
    deps = [
        ":bounds",
        ":value",
        "//ir",
        "//ir:build",
        "//ir:data_type",
        "//ir:expr",
        "//ir:operation",
        "//ir:scalar",
        "//ir:span",
        "//ir:stmt",
        "//ir:try",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "parser",
    visibility = ["//visibility:public"],
    deps = [
        ":constants",
        ":dialect",
        ":evaluator",
        ":function_reader",
        ":grammar",
        ":names",
        ":signature",
        ":syntax",
        ":value",
        "//ir",
        "//ir:call_graph",
        "//ir:try",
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
        "//ir:build",
        "//ir:calls",
        "//ir:data_type",
        "//ir:effects",
        "//ir:equality",
        "//ir:expr",
        "//ir:function",
        "//ir:operation",
        "//ir:scalar",
        "//ir:stmt",
        "//ir:visit",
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
    name = "python_builtins",
    deps = [
        ":literals",
        ":operators",
        ":value",
        "//ir",
        "//ir:data_type",
        "//ir:operation",
        "//ir:scalar",
        "//ir:span",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "scoped_calls",
    deps = [
        ":body_builder",
        ":buffers",
        ":dialect",
        ":header",
        ":operators",
        ":syntax",
        ":value",
        "//ir",
        "//ir:build",
        "//ir:data_type",
        "//ir:expr",
        "//ir:span",
        "//ir:stmt",
        "//ir:threads",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "signature",
    deps = [
        ":assignments",
        ":body_builder",
        ":evaluator",
        ":syntax",
        ":value",
        "//ir",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "suggestion",
    deps = ["@com_google_absl//absl/strings"],
)

tenon_cc_library(
    name = "syntax",
    visibility = ["//:ir_users"],
    deps = [
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "token_reader",
    deps = [
        ":lexer",
        ":syntax",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "expression_grammar",
    deps = [
        ":lexer",
        ":syntax",
        ":token_reader",
    ],
)

tenon_cc_library(
    name = "grammar",
    visibility = ["//:ir_users"],
    deps = [
        ":expression_grammar",
        ":lexer",
        ":syntax",
        "//ir",
        "//ir:try",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "grammar_test",
    deps = [
        ":grammar",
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
        ":suggestion",
        "//ir",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:overload",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/types:span",
    ],
)
