load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "exchange_in_subgroups",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/dependence:accesses",
        "//analysis/dependence:divergence",
        "//ir",
        "//ir:gpu",
        "//ir:threads",
        "//transforms/threads:kernels",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "exchange_in_subgroups_test",
    deps = [
        ":exchange_in_subgroups",
        ":lower_reductions",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "form_matrix_products",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/dependence:divergence",
        "//analysis/reductions:matrix_units",
        "//analysis/reductions:reduction",
        "//ir",
        "//ir:gpu",
        "//ir:threads",
        "//support:diagnostic",
        "//support:try",
        "//transforms/threads:kernels",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "form_matrix_products_test",
    deps = [
        ":form_matrix_products",
        "//ir",
        "//ir:gpu",
        "//ir/script:parser",
        "//support:diagnostic",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "lower_reductions",
    visibility = ["//:transforms_users"],
    deps = [
        ":exchange_in_subgroups",
        "//analysis/arith:analyzer",
        "//analysis/dependence:accesses",
        "//analysis/dependence:divergence",
        "//analysis/dependence:sharing",
        "//analysis/reductions:reduction",
        "//analysis/verify:thread_races",
        "//ir",
        "//ir:effects",
        "//ir:gpu",
        "//ir:threads",
        "//ir/semantics:turns",
        "//support:try",
        "//transforms/threads:converge",
        "//transforms/threads:kernels",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "lower_reductions_test",
    deps = [
        ":lower_reductions",
        "//ir",
        "//ir/script:printer",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "load_early",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "//transforms/threads:kernels",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "load_early_test",
    deps = [
        ":load_early",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "narrow_kernels",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:interval",
        "//ir",
        "//ir:effects",
        "//ir:gpu",
        "//ir:threads",
        "//transforms/threads:kernels",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "narrow_kernels_test",
    deps = [
        ":narrow_kernels",
        "//ir",
        "//ir:gpu",
        "//ir/script:printer",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "offload",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "//ir/semantics:scoped_memory",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "offload_test",
    deps = [
        ":offload",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "spill_memory",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:effects",
        "//ir:gpu",
        "//ir:threads",
        "//ir/semantics:private_copies",
        "//support:lists",
        "//support:try",
        "//transforms/threads:kernels",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "spill_memory_test",
    deps = [
        ":spill_memory",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "split_host_device",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/cost:work",
        "//ir",
        "//ir:attributes",
        "//ir:device_program",
        "//ir:effects",
        "//ir:gpu",
        "//ir:threads",
        "//ir/semantics:entry_checks",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_test(
    name = "split_host_device_test",
    deps = [
        ":split_host_device",
        "//analysis:well_formed",
        "//ir",
        "//ir:device_program",
        "//ir:effects",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)
