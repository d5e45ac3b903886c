load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_test(
    name = "avx512_test",
    deps = [
        ":cpu",
        ":llvm",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "c_names",
    linkopts = ["-ldl"],
    deps = [
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_test(
    name = "c_names_test",
    deps = [
        ":c_names",
    ],
)

tenon_cc_library(
    name = "check_table",
    deps = [
        ":emit_context",
        ":emit_control",
        ":emit_expr",
        "//ir:build",
        "//ir:data_type",
        "//ir:effects",
        "//ir:equality",
        "//ir:expr",
        "//ir:function",
        "//ir:rewrite",
        "//ir:stmt",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/functional:function_ref",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "emit_dispatch",
    deps = [
        ":emit_context",
        ":machine",
        "//runtime:abi",
        "@com_google_absl//absl/strings",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "llvm",
    srcs = ["codegen.cc"],
    hdrs = ["codegen.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":avx2",
        ":avx512",
        ":c_names",
        ":emit_dispatch",
        ":emit_function",
        ":machine",
        ":pieces",
        "//ir:entry_checks",
        "//ir:function",
        "//ir:target",
        "//ir:try",
        "//runtime:abi",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_test(
    name = "codegen_test",
    deps = [
        ":cpu",
        ":jit",
        ":llvm",
        "//ir",
        "//runtime:abi",
        "//tests:support",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "cpu",
    visibility = ["//visibility:public"],
    deps = [
        ":machine",
        "//ir:span",
        "//ir:target",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_test(
    name = "cpu_test",
    deps = [
        ":cpu",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "emit_arithmetic",
    deps = [
        ":avx512",
        "//ir",
        "//ir:data_type",
        "//ir:operation",
        "//ir:scalar",
        "@com_google_absl//absl/strings",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "emit_context",
    deps = [
        "//ir",
        "//ir:assertion",
        "//ir:data_type",
        "//ir:entry_checks",
        "//ir:expr",
        "//ir:span",
        "//ir:stmt",
        "//runtime:abi",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "emit_dot_product",
    deps = [
        "//ir:dot_product",
        "@com_google_absl//absl/functional:function_ref",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "emit_expr",
    deps = [
        ":avx512",
        ":emit_arithmetic",
        ":emit_context",
        ":emit_control",
        ":emit_dot_product",
        "//ir:build",
        "//ir:calls",
        "//ir:data_type",
        "//ir:dot_product",
        "//ir:entry_checks",
        "//ir:expr",
        "//ir:operation",
        "//ir:scalar",
        "//ir:threads",
        "//ir:visit",
        "//ir/maths",
        "//ir/maths:exponential",
        "//runtime:abi",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/functional:overload",
        "@com_google_absl//absl/log:absl_check",
        "@com_google_absl//absl/log:absl_log",
        "@dlpack",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "emit_function",
    deps = [
        ":check_table",
        ":emit_amx",
        ":emit_arithmetic",
        ":emit_context",
        ":emit_control",
        ":emit_expr",
        ":emit_stream",
        ":task_cache",
        ":tile_product",
        "//analysis:work",
        "//ir",
        "//ir:build",
        "//ir:data_type",
        "//ir:effects",
        "//ir:expr",
        "//ir:function",
        "//ir:marks",
        "//ir:overlap_checks",
        "//ir:stack",
        "//ir:stmt",
        "//ir:visit",
        "//runtime:abi",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/log:absl_log",
        "@com_google_absl//absl/strings",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "emit_stream",
    deps = [
        ":emit_context",
        ":emit_expr",
        "//ir",
        "//ir:build",
        "//ir:data_type",
        "//ir:expr",
        "//ir:operation",
        "//ir:stmt",
        "//runtime:abi",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "jit",
    visibility = ["//:codegen_users"],
    deps = [
        ":machine",
        "//ir:try",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "machine",
    deps = [
        "//ir",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "avx512",
    deps = ["@tenon_llvm//:llvm"],
)

tenon_cc_library(
    name = "task_cache",
    deps = [
        "//ir:build",
        "//ir:equality",
        "//ir:expr",
        "//ir:function",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "avx2",
    deps = ["@tenon_llvm//:llvm"],
)

tenon_cc_test(
    name = "avx2_test",
    deps = [
        ":cpu",
        ":llvm",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "emit_control",
    deps = [
        "@com_google_absl//absl/functional:function_ref",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "emit_amx",
    deps = [
        ":emit_context",
        ":emit_control",
        ":emit_expr",
        ":tile_product",
        "@com_google_absl//absl/functional:function_ref",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "tile_product",
    deps = [
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:dot_product",
    ],
)

tenon_cc_test(
    name = "tile_product_test",
    deps = [
        ":tile_product",
        "//driver",
        "//ir",
        "//ir/script:parser",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "pieces",
    deps = [
        "//ir:concurrently",
        "//ir:try",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status:statusor",
        "@tenon_llvm//:llvm",
    ],
)
