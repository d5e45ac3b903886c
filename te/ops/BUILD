load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

PUBLIC = [
    "bits",
    "blocks",
    "cached_attention",
    "elementwise",
    "fourier",
    "indexing",
    "linear",
    "neural",
    "operators",
    "quantized",
    "recurrent",
    "reduce",
    "sampling",
    "shape",
    "windows",
]

tenon_cc_library(
    name = "bits",
    visibility = ["//:te_users"],
    deps = [
        ":dimensions",
        "//ir",
        "//support:diagnostic",
        "//support:try",
        "//te:compute",
        "//te:tensor",
        "//te:value",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "bits_test",
    deps = [
        ":bits",
        ":elementwise",
        ":testing",
        "//ir",
        "//te:compute",
        "//te:tensor",
        "//te:testing",
    ],
)

tenon_cc_library(
    name = "blocks",
    visibility = ["//:te_users"],
    deps = [
        ":bits",
        ":dimensions",
        ":elementwise",
        ":reduce",
        "//ir",
        "//ir/semantics:sums",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "//te:axis",
        "//te:compute",
        "//te:reduction",
        "//te:tensor",
        "//te:value",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "blocks_test",
    deps = [
        ":blocks",
        ":elementwise",
        ":testing",
        "//ir",
        "//te:compute",
        "//te:tensor",
        "//te:testing",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "cached_attention",
    visibility = ["//:te_users"],
    deps = [
        ":dimensions",
        ":elementwise",
        ":shape",
        "//ir",
        "//ir/semantics:sums",
        "//support:diagnostic",
        "//support:try",
        "//te:axis",
        "//te:compute",
        "//te:reduction",
        "//te:tensor",
        "//te:value",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "cached_attention_test",
    deps = [
        ":cached_attention",
        ":testing",
        "//te:compute",
        "//te:tensor",
        "//te:value",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "fourier",
    visibility = ["//:te_users"],
    deps = [
        ":dimensions",
        "//ir",
        "//ir/semantics:sums",
        "//support:diagnostic",
        "//support:try",
        "//te:axis",
        "//te:compute",
        "//te:tensor",
        "//te:value",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "ops",
    srcs = [],
    hdrs = ["ops.h"] + [name + ".h" for name in PUBLIC],
    visibility = ["//visibility:public"],
    deps = [":" + name for name in PUBLIC],
)

tenon_cc_library(
    name = "dimensions",
    visibility = ["//:te_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//ir",
        "//ir/semantics:sums",
        "//support:diagnostic",
        "//te:axis",
        "//te:compute",
        "//te:reduction",
        "//te:tensor",
        "//te:value",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "elementwise",
    visibility = ["//:te_users"],
    deps = [
        ":dimensions",
        "//ir",
        "//ir/semantics:sums",
        "//support:try",
        "//te:compute",
        "//te:tensor",
        "//te:value",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "elementwise_test",
    deps = [
        ":elementwise",
        ":operators",
        ":testing",
        "//ir",
        "//te:tensor",
        "//te:testing",
        "//te:value",
    ],
)

tenon_cc_library(
    name = "indexing",
    visibility = ["//:te_users"],
    deps = [
        ":dimensions",
        ":shape",
        "//ir",
        "//ir/script:parser",
        "//support:lists",
        "//support:try",
        "//te:compute",
        "//te:extern",
        "//te:tensor",
        "//te:value",
        "//transforms/normalize:script_complete",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "linear",
    visibility = ["//:te_users"],
    deps = [
        ":dimensions",
        "//ir",
        "//support:diagnostic",
        "//support:try",
        "//te:axis",
        "//te:compute",
        "//te:tensor",
        "//te:value",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "linear_test",
    deps = [
        ":linear",
        ":testing",
        "//ir",
        "//te:tensor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "neural",
    visibility = ["//:te_users"],
    deps = [
        ":dimensions",
        ":elementwise",
        ":linear",
        ":reduce",
        "//ir",
        "//ir/semantics:sums",
        "//support:diagnostic",
        "//support:try",
        "//te:axis",
        "//te:compute",
        "//te:reduction",
        "//te:tensor",
        "//te:value",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "neural_test",
    deps = [
        ":neural",
        ":testing",
        "//ir",
        "//te:compute",
        "//te:tensor",
        "//te:testing",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "operators",
    srcs = [],
    deps = [
        ":elementwise",
        "//te:tensor",
    ],
)

tenon_cc_library(
    name = "quantized",
    visibility = ["//:te_users"],
    deps = [
        ":dimensions",
        ":elementwise",
        ":linear",
        ":reduce",
        "//ir",
        "//ir/semantics:sums",
        "//support:diagnostic",
        "//te:tensor",
        "//te:value",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "recurrent",
    visibility = ["//:te_users"],
    deps = [
        ":dimensions",
        ":linear",
        "//ir",
        "//ir/semantics:sums",
        "//support:diagnostic",
        "//support:try",
        "//te:axis",
        "//te:compute",
        "//te:reduction",
        "//te:scan",
        "//te:tensor",
        "//te:value",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "reduce",
    visibility = ["//:te_users"],
    deps = [
        ":dimensions",
        ":elementwise",
        "//ir",
        "//ir/semantics:sums",
        "//support:diagnostic",
        "//support:try",
        "//te:axis",
        "//te:compute",
        "//te:reduction",
        "//te:scan",
        "//te:tensor",
        "//te:value",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "reduce_test",
    deps = [
        ":reduce",
        ":testing",
        "//ir",
        "//te:compute",
        "//te:tensor",
        "//te:testing",
        "//te:value",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "sampling",
    visibility = ["//:te_users"],
    deps = [
        ":dimensions",
        ":elementwise",
        ":reduce",
        "//ir",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "//te:axis",
        "//te:compute",
        "//te:reduction",
        "//te:tensor",
        "//te:value",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "shape",
    visibility = ["//:te_users"],
    deps = [
        ":dimensions",
        "//ir",
        "//support:diagnostic",
        "//support:try",
        "//te:compute",
        "//te:tensor",
        "//te:value",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "shape_test",
    deps = [
        ":shape",
        ":testing",
        "//ir",
        "//te:lower",
        "//te:tensor",
        "//te:testing",
        "//te:value",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "testing",
    testonly = True,
    deps = [
        "//te:tensor",
        "//te:testing",
        "//te:to_prim_func",
        "//te:value",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "windows",
    visibility = ["//:te_users"],
    deps = [
        ":dimensions",
        ":elementwise",
        ":shape",
        "//analysis/reductions:reduction",
        "//ir",
        "//ir/semantics:entry_checks",
        "//ir/semantics:sums",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "//te:axis",
        "//te:compute",
        "//te:reduction",
        "//te:tensor",
        "//te:value",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "windows_test",
    deps = [
        ":testing",
        ":windows",
        "//ir",
        "//te:tensor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "winograd",
    visibility = ["//:te_users"],
    deps = [
        ":dimensions",
        ":shape",
        ":windows",
        "//ir",
        "//te:axis",
        "//te:compute",
        "//te:reduction",
        "//te:tensor",
        "//te:value",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_test(
    name = "winograd_test",
    deps = [
        ":elementwise",
        ":windows",
        ":winograd",
        "//ir",
        "//te:compute",
        "//te:tensor",
        "//te:testing",
    ],
)
