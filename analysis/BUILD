load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "block_access_region",
    visibility = ["//visibility:public"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/dependence:accesses",
        "//ir",
        "//ir:calls",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)

tenon_cc_test(
    name = "block_access_region_test",
    deps = [
        ":block_access_region",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir/script:printer",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "bounds",
    visibility = ["//visibility:public"],
    deps = [
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//analysis/arith:example",
        "//analysis/arith:relax",
        "//analysis/dependence:accesses",
        "//analysis/dependence:probes",
        "//analysis/verify:in_range",
        "//analysis/verify:touches",
        "//ir",
        "//support:diagnostic",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "bounds_test",
    deps = [
        ":bounds",
        "//tests:support",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "races",
    visibility = ["//visibility:public"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/dependence",
        "//analysis/reductions:reduction",
        "//ir",
        "//ir:attributes",
        "//ir:threads",
        "//support:diagnostic",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "races_test",
    deps = [
        ":races",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "tensor_buffer_map",
    visibility = ["//visibility:public"],
    deps = [
        "//ir",
        "//ir/script:printer",
        "//support:diagnostic",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "tensor_buffer_map_test",
    deps = [
        ":tensor_buffer_map",
        "//ir",
    ],
)

tenon_cc_library(
    name = "verify_memory",
    visibility = ["//visibility:public"],
    deps = [
        "//ir",
        "//ir:attributes",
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
    name = "verify_memory_test",
    deps = [
        ":verify_memory",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "well_formed",
    visibility = ["//visibility:public"],
    deps = [
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:threads",
        "//ir/semantics:match_buffer",
        "//support:diagnostic",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "well_formed_test",
    deps = [
        ":well_formed",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)
