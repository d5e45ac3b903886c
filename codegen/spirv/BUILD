load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "spirv",
    srcs = ["codegen.cc"],
    hdrs = ["codegen.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":assembler",
        ":emit_shader",
        "//ir",
        "//ir:gpu",
        "//runtime:abi",
        "//support:try",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "arithmetic",
    deps = [
        ":assembler",
        ":scalars",
        "//ir",
        "//support:check",
        "@com_google_absl//absl/functional:function_ref",
        "@spirv_headers",
    ],
)

tenon_cc_library(
    name = "assembler",
    deps = [
        "//ir",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/functional:function_ref",
        "@spirv_headers",
    ],
)

tenon_cc_test(
    name = "codegen_test",
    deps = [
        ":spirv",
        ":validate",
        "//ir",
        "//ir:gpu",
        "//tests:support",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "emit_expr",
    deps = [
        ":arithmetic",
        ":assembler",
        ":memory",
        ":scalars",
        ":shader_state",
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:dot_product",
        "//ir:effects",
        "//ir:threads",
        "//ir/maths",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/functional:overload",
        "@com_google_absl//absl/strings",
        "@spirv_headers",
    ],
)

tenon_cc_library(
    name = "emit_matrices",
    deps = [
        ":assembler",
        ":emit_expr",
        ":memory",
        ":shader_state",
        "//analysis/reductions:matrix_units",
        "//ir",
    ],
)

tenon_cc_library(
    name = "emit_shader",
    deps = [
        ":arithmetic",
        ":assembler",
        ":emit_expr",
        ":emit_matrices",
        ":memory",
        ":scalars",
        ":shader_state",
        ":subgroup_reduction",
        "//analysis/reductions:matrix_units",
        "//ir",
        "//ir:effects",
        "//ir:gpu",
        "//ir:threads",
        "//ir/semantics:assertion",
        "//runtime:abi",
        "//support:diagnostic",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@spirv_headers",
    ],
)

tenon_cc_library(
    name = "memory",
    deps = [
        ":arithmetic",
        ":assembler",
        ":scalars",
        ":shader_state",
        "//ir",
        "//ir:attributes",
        "//ir:effects",
        "//ir:gpu",
        "//ir:threads",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/strings",
        "@spirv_headers",
    ],
)

tenon_cc_library(
    name = "scalars",
    deps = [
        ":assembler",
        ":shader_state",
        "//ir",
        "//ir:gpu",
        "@spirv_headers",
    ],
)

tenon_cc_library(
    name = "shader_state",
    deps = [
        ":assembler",
        "//ir",
        "//ir:gpu",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
        "@spirv_headers",
    ],
)

tenon_cc_library(
    name = "validate",
    visibility = ["//visibility:public"],
    deps = [
        "@com_google_absl//absl/status",
        "@spirv_tools",
    ],
)

tenon_cc_library(
    name = "subgroup_reduction",
    deps = [
        ":assembler",
        ":scalars",
        ":shader_state",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:effects",
        "//ir:gpu",
    ],
)
