load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "compact_memory",
    visibility = ["//:transforms_users"],
    deps = [
        ":kernels",
        "//analysis:accesses",
        "//analysis:divergence",
        "//analysis:meeting",
        "//analysis:sharing",
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//ir",
        "//ir:effects",
        "//transforms:shrinker",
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
        "//analysis:divergence",
        "//analysis/arith:analyzer",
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
        "//analysis:divergence",
        "//analysis:sharing",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:effects",
        "//ir:rows",
        "//ir:threads",
        "//ir:try",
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
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "place_barriers",
    visibility = ["//:transforms_users"],
    deps = [
        ":converge",
        ":kernels",
        "//analysis:accesses",
        "//analysis:sharing",
        "//analysis/arith:analyzer",
        "//ir:build",
        "//ir:data_type",
        "//ir:expr",
        "//ir:function",
        "//ir:gpu",
        "//ir:rewrite",
        "//ir:span",
        "//ir:stmt",
        "//ir:threads",
        "//ir:visit",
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
        "//transforms:simplify",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "unify_threads",
    visibility = ["//:transforms_users"],
    deps = [
        ":kernels",
        "//analysis:accesses",
        "//analysis/arith:analyzer",
        "//analysis/arith:interval",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "//ir:try",
        "//ir:workgroups",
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
        "//transforms:simplify",
        "@com_google_absl//absl/strings",
    ],
)
