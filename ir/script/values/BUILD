load("//tools:cc.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "bounds",
    visibility = ["//ir/script:__subpackages__"],
    deps = ["//ir"],
)

tenon_cc_library(
    name = "buffers",
    visibility = ["//ir/script:__subpackages__"],
    deps = [
        ":suggestion",
        ":value",
        "//ir",
        "//ir:calls",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "builtins",
    visibility = ["//ir/script:__subpackages__"],
    deps = [
        ":buffers",
        ":derived_maths",
        ":foreign_calls",
        ":names",
        ":number_and_string_literals",
        ":operators",
        ":python_builtins",
        ":suggestion",
        ":value",
        "//ir",
        "//ir/script/python:syntax",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/types:span",
    ],
)

tenon_cc_library(
    name = "constants",
    visibility = ["//ir/script:__subpackages__"],
    deps = [
        ":evaluator",
        ":value",
        "//ir",
        "//ir/script/python:lexer",
        "//ir/script/python:syntax",
        "//support:diagnostic",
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
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/types:span",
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
        ":names",
        ":number_and_string_literals",
        ":operators",
        ":python_builtins",
        ":suggestion",
        ":value",
        "//ir",
        "//ir/script/python:grammar",
        "//ir/script/python:lexer",
        "//ir/script/python:syntax",
        "//support:lists",
        "//support:try",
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
    name = "foreign_calls",
    deps = [
        ":value",
        "//ir",
        "//ir:calls",
        "//ir:threads",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/types:span",
    ],
)

tenon_cc_library(
    name = "names",
    visibility = ["//ir/script:__subpackages__"],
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
    name = "number_and_string_literals",
    deps = [
        ":value",
        "//ir",
        "//support:try",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "operators",
    visibility = ["//ir/script:__subpackages__"],
    deps = [
        ":bounds",
        ":value",
        "//ir",
        "//ir/script/python:syntax",
        "//support:try",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "python_builtins",
    deps = [
        ":buffers",
        ":number_and_string_literals",
        ":operators",
        ":value",
        "//ir",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "suggestion",
    visibility = ["//ir/script:__subpackages__"],
    deps = ["@com_google_absl//absl/strings"],
)

tenon_cc_library(
    name = "value",
    visibility = ["//:ir_users"],
    deps = [
        ":suggestion",
        "//ir",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:overload",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/types:span",
    ],
)
