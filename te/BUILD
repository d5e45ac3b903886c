load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

PUBLIC = [
    "axis",
    "compute",
    "extern",
    "generator",
    "lower",
    "overwrite",
    "reduction",
    "scan",
    "schedule",
    "state",
    "tensor",
    "to_prim_func",
    "value",
]

tenon_cc_library(
    name = "generator",
    deps = [
        "//ir",
        "//ir/script:printer",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "generator_test",
    deps = [
        ":generator",
        ":te",
        "//driver:read_script",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "in_place",
    deps = [
        ":axis",
        ":graph",
        ":plan",
        ":state",
        ":tensor",
        ":to_prim_func",
        "//ir",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_test(
    name = "in_place_test",
    deps = [
        ":compute",
        ":in_place",
        ":lower",
        ":overwrite",
        ":state",
        ":tensor",
        ":testing",
        ":value",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "overwrite",
    visibility = ["//:te_users"],
    deps = [
        ":axis",
        ":tensor",
        ":value",
        "//ir",
        "//support:diagnostic",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "overwrite_test",
    deps = [
        ":overwrite",
        ":tensor",
        ":testing",
        ":value",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "overwrite_nest",
    deps = [
        ":axis",
        ":tensor",
        "//analysis/arith:analyzer",
        "//ir",
        "//support:lists",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "state",
    srcs = [],
    visibility = ["//:te_users"],
    deps = [":tensor"],
)

tenon_cc_library(
    name = "te",
    srcs = [],
    hdrs = ["te.h"] + [name + ".h" for name in PUBLIC],
    visibility = ["//visibility:public"],
    deps = [":" + name for name in PUBLIC],
)

tenon_cc_library(
    name = "axis",
    visibility = ["//:te_users"],
    deps = [
        ":value",
        "//ir",
        "//support:diagnostic",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_library(
    name = "compute",
    visibility = ["//:te_users"],
    deps = [
        ":axis",
        ":reduction",
        ":tensor",
        ":value",
        "//ir",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "compute_test",
    deps = [
        ":axis",
        ":compute",
        ":lower",
        ":reduction",
        ":tensor",
        ":testing",
        ":value",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "emit",
    deps = [
        ":axis",
        ":formula_nest",
        ":graph",
        ":in_place",
        ":overwrite_nest",
        ":plan",
        ":state",
        ":tensor",
        ":to_prim_func",
        ":value",
        "//ir",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "extern",
    visibility = ["//:te_users"],
    deps = [
        ":tensor",
        ":value",
        "//analysis:well_formed",
        "//ir",
        "//ir:effects",
        "//ir/semantics:entry_checks",
        "//ir/semantics:index_arithmetic",
        "//support:diagnostic",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "extern_test",
    deps = [
        ":compute",
        ":extern",
        ":lower",
        ":reduction",
        ":schedule",
        ":tensor",
        ":testing",
        ":value",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "formula_nest",
    deps = [
        ":axis",
        ":tensor",
        "//analysis/reductions:reduction",
        "//ir",
        "//support:lists",
        "//transforms/schedule/common:loop_tree",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "graph",
    deps = [
        ":axis",
        ":plan",
        ":tensor",
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//ir",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "graph_steps",
    deps = [
        ":axis",
        ":loop_nest",
        ":plan",
        ":reducer_laws",
        ":tensor",
        ":value",
        "//ir",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "loop_nest",
    deps = [
        ":axis",
        ":value",
        "//ir",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "loop_nest_test",
    deps = [
        ":axis",
        ":loop_nest",
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "lower",
    visibility = ["//:te_users"],
    deps = [
        ":axis",
        ":emit",
        ":graph",
        ":in_place",
        ":plan",
        ":replay",
        ":schedule",
        ":state",
        ":tensor",
        ":to_prim_func",
        "//ir",
        "//ir:attributes",
        "//support:lists",
        "//support:try",
        "//transforms/lower:lower_blocks",
        "//transforms/normalize:script_complete",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "lower_test",
    deps = [
        ":axis",
        ":compute",
        ":lower",
        ":reduction",
        ":schedule",
        ":tensor",
        ":testing",
        ":value",
        "//driver",
        "//driver:lower",
        "//driver:read_script",
        "//ir",
        "//ir/script:printer",
        "//tests:support",
        "//transforms/schedule",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "plan",
    deps = [
        ":axis",
        ":loop_nest",
        ":tensor",
        "//ir",
        "//ir:threads",
        "//support:lists",
        "//transforms/schedule/primitives:intrinsic",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_test(
    name = "random_schedules_test",
    size = "medium",
    deps = [
        ":axis",
        ":compute",
        ":lower",
        ":reduction",
        ":schedule",
        ":tensor",
        ":testing",
        ":to_prim_func",
        ":value",
        "//ir",
        "//ir/script:printer",
        "//tests:support",
        "//tests/fuzz:choices",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "reducer_laws",
    deps = [
        ":tensor",
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//ir",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "reducer_laws_test",
    deps = [
        ":axis",
        ":compute",
        ":reducer_laws",
        ":reduction",
        ":tensor",
        ":value",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "reduction",
    visibility = ["//:te_users"],
    deps = [
        ":axis",
        ":value",
        "//analysis/reductions:reduction",
        "//ir",
    ],
)

tenon_cc_library(
    name = "replay",
    deps = [
        ":axis",
        ":graph",
        ":loop_nest",
        ":plan",
        ":tensor",
        "//ir",
        "//ir:attributes",
        "//ir:threads",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "//transforms/schedule",
        "//transforms/schedule/common:buffer_uses",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/primitives:loops",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "scan",
    visibility = ["//te:__subpackages__"],
    deps = [
        ":axis",
        ":tensor",
        ":value",
        "//ir",
        "//support:diagnostic",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "scan_test",
    deps = [
        ":axis",
        ":compute",
        ":lower",
        ":reduction",
        ":scan",
        ":schedule",
        ":tensor",
        ":testing",
        ":value",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "schedule",
    deps = [
        ":axis",
        ":compute",
        ":graph_steps",
        ":plan",
        ":tensor",
        ":value",
        "//ir",
        "//ir:threads",
        "//support:try",
        "//transforms/schedule/primitives:intrinsic",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "schedule_test",
    deps = [
        ":axis",
        ":compute",
        ":lower",
        ":reduction",
        ":schedule",
        ":tensor",
        ":testing",
        ":to_prim_func",
        ":value",
        "//driver",
        "//driver:lower",
        "//ir",
        "//tests:support",
        "//transforms/normalize:script_complete",
        "//transforms/schedule/primitives:intrinsic",
    ],
)

tenon_cc_library(
    name = "tensor",
    srcs = [
        "operation.cc",
        "tensor.cc",
    ],
    hdrs = [
        "operation.h",
        "tensor.h",
    ],
    visibility = ["//:te_users"],
    deps = [
        ":axis",
        ":value",
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir/script:printer",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "testing",
    testonly = True,
    visibility = ["//te:__subpackages__"],
    deps = [
        ":compute",
        ":lower",
        ":schedule",
        ":tensor",
        ":to_prim_func",
        ":value",
        "//driver",
        "//driver:lower",
        "//driver:verify",
        "//ir",
        "//tests:backends",
        "//tests:support",
        "//tests/fuzz:guarded_call",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_googletest//:gtest",
    ],
)

tenon_cc_library(
    name = "to_prim_func",
    visibility = ["//visibility:public"],
    deps = [
        ":tensor",
        ":value",
        "//analysis:well_formed",
        "//ir",
        "//ir/semantics:entry_checks",
        "//support:diagnostic",
        "//support:lists",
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
    name = "to_prim_func_test",
    deps = [
        ":compute",
        ":tensor",
        ":to_prim_func",
        ":value",
        "//ir",
        "//ir/script:printer",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "value",
    visibility = ["//:te_users"],
    deps = [
        "//ir",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "value_test",
    deps = [
        ":value",
        "//ir",
        "//ir/script:printer",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)
