load("//tools:cc.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "assignments",
    deps = [
        ":body_builder",
        ":dialect",
        "//ir",
        "//ir/script/python:syntax",
        "//ir/script/values:buffers",
        "//ir/script/values:evaluator",
        "//ir/script/values:names",
        "//ir/script/values:operators",
        "//ir/script/values:value",
        "//support:try",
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
        ":dialect",
        ":header",
        "//ir",
        "//ir:threads",
        "//ir/script/python:syntax",
        "//ir/script/values:buffers",
        "//ir/script/values:evaluator",
        "//ir/script/values:names",
        "//ir/script/values:value",
        "//support:try",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "dialect",
    visibility = ["//ir/script:__subpackages__"],
    deps = [
        "//ir/script/python:syntax",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "function_reader",
    visibility = ["//ir/script:__subpackages__"],
    deps = [
        ":assignments",
        ":body_builder",
        ":dialect",
        ":header",
        ":loops",
        ":scoped_calls",
        ":signature",
        "//ir",
        "//ir:attributes",
        "//ir:exits",
        "//ir/script/python:syntax",
        "//ir/script/values:builtins",
        "//ir/script/values:evaluator",
        "//ir/script/values:value",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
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
    deps = [
        "//ir",
        "//ir:effects",
        "//ir/script/values:buffers",
        "//ir/script/values:builtins",
        "//ir/script/values:names",
        "//ir/script/values:operators",
        "//ir/script/values:value",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "loops",
    deps = [
        ":body_builder",
        "//ir",
        "//ir/script/python:syntax",
        "//ir/script/values:evaluator",
        "//ir/script/values:operators",
        "//ir/script/values:suggestion",
        "//ir/script/values:value",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "scoped_calls",
    deps = [
        ":body_builder",
        ":dialect",
        ":header",
        "//ir",
        "//ir:attributes",
        "//ir:threads",
        "//ir/script/python:syntax",
        "//ir/script/values:buffers",
        "//ir/script/values:operators",
        "//ir/script/values:value",
        "//support:try",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "signature",
    visibility = ["//ir/script:__subpackages__"],
    deps = [
        ":assignments",
        ":body_builder",
        "//ir",
        "//ir/script/python:syntax",
        "//ir/script/values:evaluator",
        "//ir/script/values:value",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)
