load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "compact_memory",
    visibility = ["//:transforms_users"],
    deps = [
        ":kernels",
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//analysis/dependence",
        "//analysis/dependence:accesses",
        "//analysis/dependence:algebra",
        "//analysis/dependence:divergence",
        "//analysis/dependence:sharing",
        "//ir",
        "//ir:effects",
        "//transforms/memory:shrinker",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "compact_memory_test",
    deps = [
        ":compact_memory",
        ":unify_threads",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "converge",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/dependence:divergence",
        "//ir",
        "//ir:threads",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_library(
    name = "interleave_threads",
    visibility = ["//:transforms_users"],
    deps = [
        ":kernels",
        ":place_barriers",
        "//analysis/arith:analyzer",
        "//analysis/dependence:divergence",
        "//analysis/dependence:sharing",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "//ir/semantics:private_copies",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "interleave_threads_test",
    deps = [
        ":interleave_threads",
        ":place_barriers",
        "//ir",
        "//ir:threads",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "kernels",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:threads",
        "//support:diagnostic",
        "//support:try",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "place_barriers",
    visibility = ["//:transforms_users"],
    deps = [
        ":converge",
        ":kernels",
        "//analysis/arith:analyzer",
        "//analysis/dependence:accesses",
        "//analysis/dependence:sharing",
        "//ir",
        "//ir:gpu",
        "//ir:threads",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "place_barriers_test",
    deps = [
        ":place_barriers",
        "//ir",
        "//ir:threads",
        "//tests:support",
        "//transforms/normalize:simplify",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "unify_threads",
    visibility = ["//:transforms_users"],
    deps = [
        ":kernels",
        "//analysis/arith:analyzer",
        "//analysis/arith:interval",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//analysis/dependence:accesses",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "//ir/semantics:workgroups",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "unify_threads_test",
    deps = [
        ":unify_threads",
        "//ir",
        "//tests:support",
        "//transforms/normalize:simplify",
        "@com_google_absl//absl/strings",
    ],
)
