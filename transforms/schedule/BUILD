load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "composite_steps",
    visibility = ["//:transforms_users"],
    deps = [
        ":schedule",
        "//analysis/dependence:accesses",
        "//ir",
        "//ir:effects",
        "//support:try",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:simple_block",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "schedule",
    visibility = ["//visibility:public"],
    deps = [
        ":decision",
        ":trace",
        "//analysis:well_formed",
        "//analysis/cost:trend",
        "//ir",
        "//ir:attributes",
        "//ir:effects",
        "//ir:threads",
        "//ir/script:expr_printer",
        "//ir/script:printer",
        "//ir/semantics:index_arithmetic",
        "//ir/semantics:scoped_memory",
        "//ir/semantics:tables",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "//transforms/lower:lower_blocks",
        "//transforms/normalize:infer_blocks",
        "//transforms/normalize:lower_match_buffers",
        "//transforms/schedule/common:buffer_uses",
        "//transforms/schedule/common:concurrency",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:scopes",
        "//transforms/schedule/common:simple_block",
        "//transforms/schedule/primitives:block_axes",
        "//transforms/schedule/primitives:caches",
        "//transforms/schedule/primitives:compute_at",
        "//transforms/schedule/primitives:decompose_padding",
        "//transforms/schedule/primitives:distribute",
        "//transforms/schedule/primitives:factor_selection",
        "//transforms/schedule/primitives:inlining",
        "//transforms/schedule/primitives:intrinsic",
        "//transforms/schedule/primitives:layouts",
        "//transforms/schedule/primitives:loop_kinds",
        "//transforms/schedule/primitives:loops",
        "//transforms/schedule/primitives:online_softmax",
        "//transforms/schedule/primitives:packing",
        "//transforms/schedule/primitives:pad_einsum",
        "//transforms/schedule/primitives:ranges",
        "//transforms/schedule/primitives:reductions",
        "//transforms/schedule/primitives:rfactor",
        "//transforms/schedule/primitives:rolling_buffer",
        "//transforms/schedule/primitives:shift_factor",
        "//transforms/schedule/primitives:tensorize",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "schedule_test",
    deps = [
        ":schedule",
        ":trace",
        "//ir",
        "//tests:schedule_fixture",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "decision",
    srcs = [],
    visibility = ["//:transforms_users"],
    deps = ["@com_google_absl//absl/status"],
)

tenon_cc_library(
    name = "privatize_temporaries",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/dependence",
        "//ir",
        "//transforms/schedule/primitives:distribute",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "privatize_temporaries_test",
    deps = [
        ":privatize_temporaries",
        "//analysis:races",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "schedule_text",
    visibility = ["//visibility:public"],
    deps = [
        ":schedule",
        ":text_steps",
        ":trace",
        "//analysis:well_formed",
        "//ir",
        "//ir/script:parser",
        "//ir/script/python:grammar",
        "//ir/script/python:lexer",
        "//ir/script/python:syntax",
        "//ir/script/values:evaluator",
        "//ir/script/values:value",
        "//support:diagnostic",
        "//support:try",
        "//transforms/normalize:script_complete",
        "//transforms/schedule/primitives:intrinsic",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "schedule_text_test",
    deps = [
        ":schedule",
        ":schedule_text",
        "//ir",
        "//tests:schedule_fixture",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "text_steps",
    deps = [
        ":composite_steps",
        ":schedule",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "//ir/script/values:value",
        "//support:lists",
        "//support:try",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/primitives:intrinsic",
        "//transforms/schedule/primitives:loops",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "trace",
    visibility = ["//:transforms_users"],
    deps = [
        "//ir",
        "//ir/script:printer",
        "//transforms/schedule/common:loop_tree",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/strings",
    ],
)
