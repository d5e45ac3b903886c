load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "expand",
    visibility = ["//:transforms_users"],
    deps = [
        ":inline_calls",
        ":lower_collectives",
        ":lower_exits",
        ":prepare_c_calls",
        ":resolve_pointers",
        "//ir",
        "//ir:call_graph",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "expand_test",
    deps = [
        ":expand",
        "//ir",
        "//ir/script:parser",
        "//tests:support",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "hoist_calls",
    deps = [
        "//ir",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_test(
    name = "hoist_calls_test",
    deps = [
        ":hoist_calls",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "inline_calls",
    deps = [
        ":hoist_calls",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:calls",
        "//ir:exits",
        "//ir/semantics:entry_checks",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "inline_calls_test",
    deps = [
        ":inline_calls",
        "//ir",
        "//ir/script:printer",
        "//tests:support",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "lower_collectives",
    deps = [
        ":hoist_calls",
        "//ir",
        "//ir:attributes",
        "//ir:calls",
        "//ir:threads",
        "//ir/semantics:entry_checks",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "lower_collectives_test",
    deps = [
        ":lower_collectives",
        "//ir",
        "//support:try",
        "//tests:support",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "lower_exits",
    deps = [
        "//ir",
        "//ir:exits",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/cleanup",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "lower_exits_test",
    deps = [
        ":lower_exits",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "prepare_c_calls",
    deps = [
        ":hoist_calls",
        "//ir",
        "//ir:calls",
        "//ir:effects",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "prepare_c_calls_test",
    deps = [
        ":prepare_c_calls",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "resolve_pointers",
    deps = [
        "//ir",
        "//ir:calls",
        "//support:try",
        "//transforms/normalize:lower_match_buffers",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "resolve_pointers_test",
    deps = [
        ":resolve_pointers",
        "//ir",
        "//tests:support",
    ],
)
