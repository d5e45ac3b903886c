load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "buffer_uses",
    visibility = ["//:transforms_users"],
    deps = [
        ":loop_tree",
        "//analysis:block_access_region",
        "//analysis/arith:analyzer",
        "//analysis/dependence",
        "//analysis/dependence:accesses",
        "//ir",
        "//ir:attributes",
        "//ir:effects",
        "//ir/semantics:reduction_nest",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "concurrency",
    visibility = ["//transforms/schedule:__subpackages__"],
    deps = [
        ":buffer_uses",
        "//analysis:races",
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//analysis/dependence:accesses",
        "//analysis/reductions:reduction",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "concurrency_test",
    deps = [
        ":concurrency",
        "//ir",
        "//tests:schedule_fixture",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "loop_tree",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:effects",
        "//ir/semantics:reduction_nest",
        "//support:diagnostic",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "movable_block",
    visibility = ["//transforms/schedule:__subpackages__"],
    deps = [
        ":buffer_uses",
        ":loop_tree",
        "//analysis/arith:analyzer",
        "//analysis/arith:image",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//analysis/dependence",
        "//analysis/dependence:accesses",
        "//analysis/dependence:probes",
        "//ir",
        "//ir:effects",
        "//ir/semantics:reduction_nest",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "scopes",
    visibility = ["//:transforms_users"],
    deps = [
        ":buffer_uses",
        ":loop_tree",
        ":movable_block",
        ":simple_block",
        "//analysis/arith:analyzer",
        "//analysis/dependence",
        "//analysis/dependence:accesses",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "scopes_test",
    deps = [
        ":scopes",
        "//tests:schedule_fixture",
    ],
)

tenon_cc_library(
    name = "simple_block",
    visibility = ["//:transforms_users"],
    deps = [
        ":loop_tree",
        "//analysis/arith:image",
        "//analysis/dependence:accesses",
        "//ir",
        "//ir:effects",
        "//ir/semantics:reduction_nest",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)
