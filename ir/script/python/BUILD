load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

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
        "//support:try",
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
    name = "lexer",
    visibility = ["//:ir_users"],
    deps = [
        "//ir",
        "//support:try",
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
