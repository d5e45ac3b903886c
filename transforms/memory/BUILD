load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "align_storage",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/dependence:accesses",
        "//ir",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "align_storage_test",
    deps = [
        ":align_storage",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "clear_temporaries",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/verify:unwritten_reads",
        "//ir",
        "//ir:gpu",
        "//ir:threads",
        "//support:try",
        "//transforms/lower:lower_blocks",
        "//transforms/lower:lower_init",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "clear_temporaries_test",
    deps = [
        ":clear_temporaries",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "double_buffer",
    visibility = ["//:transforms_users"],
    deps = [
        ":shrinker",
        "//analysis/arith:analyzer",
        "//analysis/dependence:accesses",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "//ir/semantics:private_copies",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "double_buffer_test",
    deps = [
        ":double_buffer",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "hoist_allocations",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:effects",
        "//ir:stack",
    ],
)

tenon_cc_test(
    name = "hoist_allocations_test",
    deps = [
        ":hoist_allocations",
        "//ir",
        "//tests:support",
        "//transforms/lower:flatten_buffers",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "insert_prefetches",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//analysis/cost:work",
        "//analysis/dependence:accesses",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "insert_prefetches_test",
    deps = [
        ":insert_prefetches",
        "//ir",
        "//tests:support",
        "//transforms/normalize:simplify",
    ],
)

tenon_cc_library(
    name = "place_buffers",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/dependence",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)

tenon_cc_test(
    name = "place_buffers_test",
    deps = [
        ":place_buffers",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "share_temporaries",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/dependence:constants",
        "//ir",
        "//ir:attributes",
        "//ir:effects",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "share_temporaries_test",
    deps = [
        ":share_temporaries",
        "//ir",
        "//tests:support",
        "//transforms/lower:flatten_buffers",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "shrink_buffers",
    visibility = ["//:transforms_users"],
    deps = [
        ":shrinker",
        "//analysis/arith:analyzer",
        "//analysis/dependence:accesses",
        "//ir",
        "//ir:threads",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)

tenon_cc_test(
    name = "shrink_buffers_test",
    deps = [
        ":shrink_buffers",
        "//ir",
        "//tests:support",
        "//transforms/normalize:simplify",
    ],
)

tenon_cc_library(
    name = "shrinker",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/dependence:accesses",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)
