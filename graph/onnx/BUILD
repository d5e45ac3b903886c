load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_test(
    name = "import_test",
    deps = [
        ":onnx",
        "//graph",
        "//graph:types",
        "//ir",
        "//ir/script:printer",
        "//tests:backends",
        "//tests:models",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "onnx",
    srcs = ["import.cc"],
    hdrs = [
        "import.h",
        "read_model.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":library",
        ":operator",
        ":read_model",
        ":tensor_notes",
        "//graph",
        "//graph:clean_up",
        "//graph:known_values",
        "//graph:quantization",
        "//graph:rewrites",
        "//graph:sizes",
        "//graph:state",
        "//graph:summary",
        "//graph:types",
        "//graph/onnx/operators",
        "//ir",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "//te:compute",
        "//te:lower",
        "//te:state",
        "//te:tensor",
        "//te:to_prim_func",
        "//te:value",
        "//te/ops:dimensions",
        "//transforms/memory:clear_temporaries",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "library",
    # It must not see Tenon's Abseil, and no other file may see protobuf's.
    implementation_deps = ["@tenon_onnx//:onnx"],
    prefix = None,
    deps = ["//graph"],
)

tenon_cc_library(
    name = "model_text",
    testonly = True,
    implementation_deps = ["@tenon_onnx//:onnx"],
    prefix = None,
    visibility = ["//:tests_users"],
)

tenon_cc_library(
    name = "operator",
    visibility = ["//:graph_users"],
    deps = [
        ":signature",
        ":tensor_notes",
        "//graph",
        "//graph:known_values",
        "//graph:sizes",
        "//graph:types",
        "//ir",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "//te",
        "//te:compute",
        "//te:tensor",
        "//te:value",
        "//te/ops",
        "//te/ops:bits",
        "//te/ops:dimensions",
        "//te/ops:shape",
        "//transforms/schedule:trace",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "read_model",
    visibility = ["//:graph_users"],
    deps = [
        ":library",
        "//graph",
        "//graph:types",
        "//support:diagnostic",
        "//support:files",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "read_model_test",
    deps = [
        ":model_text",
        ":read_model",
        "//graph",
        "//tests:support",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "signature",
    visibility = ["//:graph_users"],
    deps = [
        "//graph",
        "//graph:types",
        "//ir",
        "//support:diagnostic",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "signature_test",
    deps = [
        ":signature",
        "//graph",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "tensor_notes",
    visibility = ["//:graph_users"],
    deps = [
        "//graph",
        "//graph:types",
        "//ir",
        "//support:lists",
        "//te:tensor",
        "//te:value",
        "//te/ops:blocks",
        "//te/ops:dimensions",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
    ],
)
