load("//tools:cc.bzl", "tenon_cc_binary", "tenon_cc_fuzzer", "tenon_cc_library")

# A seeded minute of the fuzzer. docs/guarantees.md says how to run it for longer.
[
    # buildifier: disable=native-sh-test
    sh_test(
        name = target + "_test",
        size = "medium",
        srcs = [":fuzz"],
        args = [
            target,
            "0",
        ] + cases,
        tags = ["fuzz"],
    )
    for target, cases in [
        (
            "cpu",
            ["800"],
        ),
        (
            "vulkan",
            ["200"],
        ),
        # With no shrinking, and so long to compile that a busy machine cannot fail the test.
        (
            "large",
            [
                "30",
                "0",
                "200",
            ],
        ),
    ]
]

tenon_cc_library(
    name = "choices",
    visibility = ["//:tests_users"],
    deps = ["@com_google_absl//absl/functional:function_ref"],
)

tenon_cc_binary(
    name = "fuzz",
    testonly = True,
    srcs = ["fuzz.cc"],
    deps = [
        ":choices",
        ":fuzz_case",
        ":pipeline_case",
        ":steps",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "fuzz_case",
    testonly = True,
    deps = [
        ":choices",
        ":guarded_call",
        ":programs",
        ":steps",
        "//analysis:well_formed",
        "//driver",
        "//driver:call",
        "//driver:device",
        "//driver:lower",
        "//driver:read_script",
        "//driver:verify",
        "//driver/data:tensor",
        "//ir",
        "//ir/interpreter",
        "//ir/interpreter:rounding_error",
        "//ir/semantics:argument",
        "//runtime",
        "//runtime:abi",
        "//support:try",
        "//tests:validation",
        "//transforms/autoschedule",
        "//transforms/schedule",
        "//transforms/schedule:schedule_text",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/log:absl_check",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "guarded_call",
    visibility = ["//:tests_users"],
    deps = [
        "//driver",
        "//driver:call",
        "//driver:device",
        "//ir/semantics:argument",
        "//runtime:abi",
        "//runtime/vulkan",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/cleanup",
        "@com_google_absl//absl/status",
        "@dlpack",
    ],
)

tenon_cc_fuzzer(
    name = "onnx_fuzzer",
    deps = [
        "//analysis:well_formed",
        "//graph",
        "//graph:summary",
        "//graph/onnx",
        "//ir",
        "@com_google_absl//absl/log:absl_check",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "pipeline_case",
    testonly = True,
    visibility = ["//:tests_users"],
    deps = [
        ":choices",
        ":guarded_call",
        ":pipelines",
        ":programs",
        "//driver",
        "//driver:call",
        "//driver:kernel",
        "//driver:lower",
        "//driver:read_script",
        "//driver/data:tensor",
        "//ir",
        "//runtime",
        "//runtime:abi",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_library(
    name = "pipelines",
    testonly = True,
    visibility = ["//:tests_users"],
    deps = [
        ":choices",
        ":programs",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "programs",
    deps = [
        ":choices",
        "//analysis/dependence:divergence",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "steps",
    deps = [
        ":choices",
        "//ir",
        "//ir:threads",
        "//support:try",
        "//transforms/schedule",
        "//transforms/schedule:composite_steps",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/primitives:loops",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_fuzzer(
    name = "npy_fuzzer",
    deps = [
        "//driver/data:npy",
        "//driver/data:tensor",
        "@com_google_absl//absl/log:absl_check",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "plain_loops",
    visibility = ["//:tests_users"],
    deps = [
        ":choices",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_fuzzer(
    name = "schedule_fuzzer",
    deps = [
        "//analysis:well_formed",
        "//driver:read_script",
        "//ir",
        "//ir/script:printer",
        "//transforms/schedule",
        "//transforms/schedule:schedule_text",
        "@com_google_absl//absl/log:absl_check",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_fuzzer(
    name = "script_fuzzer",
    deps = [
        "//driver:read_script",
        "//ir",
        "//ir/script:printer",
        "@com_google_absl//absl/log:absl_check",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)
