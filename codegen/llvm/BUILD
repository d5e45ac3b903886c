load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "bit_fields",
    prefix = "llvm",
    deps = ["@tenon_llvm//:llvm"],
)

tenon_cc_library(
    name = "lane_patterns",
    prefix = "llvm",
    deps = [
        "//ir",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "llvm",
    srcs = ["codegen.cc"],
    hdrs = ["codegen.h"],
    prefix = "llvm",
    visibility = ["//visibility:public"],
    deps = [
        ":appended_tables",
        ":avx2",
        ":avx512",
        ":bit_fields",
        ":c_names",
        ":cpu",
        ":emit_dispatch",
        ":emit_dot_product",
        ":emit_expr",
        ":emit_function",
        ":freeze_sums",
        ":machine",
        ":narrow_lanes",
        ":pieces",
        ":scalar_loops",
        "//ir",
        "//ir/semantics:entry_checks",
        "//runtime:abi",
        "//support:diagnostic",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "appended_tables",
    deps = [
        "//ir",
        "//runtime:abi",
        "@com_google_absl//absl/container:flat_hash_map",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "avx2",
    prefix = "llvm",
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
    name = "avx512",
    prefix = "llvm",
    deps = ["@tenon_llvm//:llvm"],
)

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
    prefix = "llvm",
    deps = [
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_test(
    name = "c_names_test",
    deps = [":c_names"],
)

tenon_cc_library(
    name = "check_table",
    prefix = "llvm",
    deps = [
        ":emit_context",
        ":emit_control",
        ":emit_expr",
        "//ir",
        "//ir:effects",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/functional:function_ref",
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
    prefix = "llvm",
    visibility = ["//visibility:public"],
    deps = [
        ":machine",
        "//ir",
        "//support:try",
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
    name = "emit_amx",
    prefix = "llvm",
    deps = [
        ":emit_context",
        ":emit_control",
        ":emit_expr",
        "//ir",
        "//ir:dot_product",
        "//ir/semantics:matrix_product",
        "@com_google_absl//absl/functional:function_ref",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "emit_arithmetic",
    prefix = "llvm",
    deps = [
        ":avx512",
        "//ir",
        "@com_google_absl//absl/strings",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "emit_context",
    prefix = "llvm",
    deps = [
        ":emit_control",
        "//ir",
        "//ir/semantics:assertion",
        "//ir/semantics:entry_checks",
        "//runtime:abi",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "emit_control",
    prefix = "llvm",
    deps = [
        "@com_google_absl//absl/functional:function_ref",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "emit_dispatch",
    prefix = "llvm",
    deps = [
        ":emit_context",
        ":emit_control",
        ":machine",
        "//runtime:abi",
        "@com_google_absl//absl/strings",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "emit_dot_product",
    prefix = "llvm",
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:interval",
        "//ir:dot_product",
        "@com_google_absl//absl/functional:function_ref",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "emit_expr",
    srcs = [
        "emit_access.cc",
        "emit_expr.cc",
    ],
    prefix = "llvm",
    deps = [
        ":appended_tables",
        ":avx512",
        ":emit_arithmetic",
        ":emit_context",
        ":emit_control",
        ":emit_dot_product",
        ":lane_patterns",
        ":small_tables",
        "//ir",
        "//ir:calls",
        "//ir:dot_product",
        "//ir:threads",
        "//ir/maths",
        "//ir/maths:exponential",
        "//ir/semantics:entry_checks",
        "//runtime:abi",
        "//support:check",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/functional:overload",
        "@dlpack",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "emit_function",
    prefix = "llvm",
    deps = [
        ":check_table",
        ":emit_amx",
        ":emit_arithmetic",
        ":emit_context",
        ":emit_control",
        ":emit_expr",
        ":emit_stream",
        ":task_cache",
        "//analysis/cost:work",
        "//analysis/reductions:matrix_units",
        "//ir",
        "//ir:attributes",
        "//ir:calls",
        "//ir:effects",
        "//ir:stack",
        "//ir/semantics:matrix_product",
        "//ir/semantics:overlap_checks",
        "//runtime:abi",
        "//support:check",
        "//support:lists",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings",
        "@dlpack",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "emit_stream",
    prefix = "llvm",
    deps = [
        ":emit_context",
        ":emit_expr",
        "//ir",
        "//runtime:abi",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "fatal_errors",
    implementation_deps = ["@tenon_llvm//:llvm"],
    prefix = None,
    visibility = ["//:codegen_users"],
    deps = ["//support:check"],
)

tenon_cc_test(
    name = "fatal_errors_test",
    deps = [
        ":fatal_errors",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "freeze_sums",
    prefix = "llvm",
    deps = ["@tenon_llvm//:llvm"],
)

tenon_cc_library(
    name = "jit",
    prefix = "llvm",
    visibility = ["//:codegen_users"],
    deps = [
        ":machine",
        "//support:diagnostic",
        "//support:try",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "machine",
    prefix = "llvm",
    deps = [
        "//ir",
        "//support:diagnostic",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "narrow_lanes",
    prefix = "llvm",
    deps = [
        ":lane_patterns",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_test(
    name = "narrow_lanes_test",
    deps = [
        ":cpu",
        ":llvm",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "pieces",
    prefix = "llvm",
    deps = [
        "//support:concurrently",
        "//support:try",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status:statusor",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_library(
    name = "scalar_loops",
    prefix = "llvm",
    deps = ["@tenon_llvm//:llvm"],
)

tenon_cc_library(
    name = "small_tables",
    prefix = "llvm",
    deps = [
        ":emit_arithmetic",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_test(
    name = "small_tables_test",
    deps = [
        ":cpu",
        ":llvm",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "task_cache",
    prefix = "llvm",
    deps = [
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@tenon_llvm//:llvm",
    ],
)

tenon_cc_test(
    name = "task_cache_test",
    deps = [
        ":task_cache",
        "//ir:effects",
        "//tests:support",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
        "@tenon_llvm//:llvm",
    ],
)
