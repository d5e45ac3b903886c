load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "barriers",
    visibility = ["//:analysis_users"],
    deps = [
        "//analysis/dependence:divergence",
        "//ir",
        "//ir:threads",
        "//support:diagnostic",
        "//support:try",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_test(
    name = "barriers_test",
    deps = [
        ":barriers",
        "//tests:support",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "block_claims",
    visibility = ["//:analysis_users"],
    deps = [
        ":in_range",
        ":touches",
        "//analysis/arith:analyzer",
        "//analysis/arith:example",
        "//analysis/arith:image",
        "//analysis/arith:relax",
        "//analysis/dependence",
        "//analysis/dependence:accesses",
        "//analysis/dependence:probes",
        "//analysis/dependence:witness",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "//support:diagnostic",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "block_claims_test",
    deps = [
        ":block_claims",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "host_support",
    visibility = ["//:analysis_users"],
    deps = [
        "//ir",
        "//ir:calls",
        "//ir/semantics:c_functions",
        "//support:diagnostic",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "host_support_test",
    deps = [
        ":host_support",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "in_range",
    visibility = ["//:analysis_users"],
    deps = [
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//analysis/arith:example",
        "//analysis/arith:image",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//analysis/dependence:accesses",
        "//analysis/dependence:probes",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "thread_races",
    visibility = ["//:analysis_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/dependence:accesses",
        "//analysis/dependence:divergence",
        "//analysis/dependence:sharing",
        "//analysis/dependence:witness",
        "//analysis/reductions:reduction",
        "//ir",
        "//ir:attributes",
        "//ir:effects",
        "//ir:threads",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "thread_races_test",
    deps = [
        ":thread_races",
        "//analysis/arith:analyzer",
        "//analysis/dependence:sharing",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "touches",
    visibility = ["//:analysis_users"],
    deps = [
        "//ir",
        "//ir:threads",
        "//ir/script:printer",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "touches_test",
    deps = [
        ":touches",
        "//ir",
        "//ir/script:printer",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "unwritten_reads",
    visibility = ["//:analysis_users"],
    deps = [
        ":in_range",
        "//analysis/arith:analyzer",
        "//analysis/arith:example",
        "//analysis/arith:image",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//analysis/dependence:accesses",
        "//ir",
        "//ir:threads",
        "//support:diagnostic",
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

tenon_cc_test(
    name = "unwritten_reads_test",
    deps = [
        ":unwritten_reads",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)
