load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "argument_layouts",
    visibility = ["//:transforms_users"],
    deps = [
        ":lower_match_buffers",
        "//ir",
        "//ir/semantics:index_arithmetic",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "argument_layouts_test",
    deps = [
        ":argument_layouts",
        "//ir/script:printer",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "fix_layouts",
    visibility = ["//:transforms_users"],
    deps = [
        "//ir",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "fix_layouts_test",
    deps = [
        ":fix_layouts",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "infer_blocks",
    visibility = ["//:transforms_users"],
    deps = [
        ":straighten_loops",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "infer_blocks_test",
    deps = [
        ":infer_blocks",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "lower_match_buffers",
    visibility = ["//:transforms_users"],
    deps = [
        "//ir",
        "//ir/semantics:match_buffer",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)

tenon_cc_test(
    name = "lower_match_buffers_test",
    deps = [
        ":lower_match_buffers",
        ":simplify",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "name_quotients",
    visibility = ["//:transforms_users"],
    deps = [
        "//ir",
        "//ir:effects",
    ],
)

tenon_cc_test(
    name = "name_quotients_test",
    deps = [
        ":name_quotients",
        ":simplify",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "script_complete",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis:block_access_region",
        "//analysis/arith:analyzer",
        "//analysis/dependence:accesses",
        "//ir",
        "//support:try",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "script_complete_test",
    deps = [
        ":script_complete",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "serialize_host_loops",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:threads",
    ],
)

tenon_cc_test(
    name = "serialize_host_loops_test",
    deps = [
        ":serialize_host_loops",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "shifts",
    visibility = ["//:transforms_users"],
    deps = ["//ir"],
)

tenon_cc_library(
    name = "simplify",
    visibility = ["//:transforms_users"],
    deps = [
        ":name_quotients",
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:effects",
        "//ir/semantics:reduction_nest",
        "//support:concurrently",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "simplify_test",
    deps = [
        ":simplify",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "straighten_loops",
    deps = [
        ":shifts",
        "//analysis/reductions:reduction",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "straighten_loops_test",
    deps = [
        ":straighten_loops",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)
