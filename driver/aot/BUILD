load("//tools:cc.bzl", "tenon_cc_library")
load("//tools:embed.bzl", "embed")

embed(
    name = "abi_header",
    files = ["//runtime:abi.h"],
    function = "EmbeddedAbiHeader",
    header = "tenon/driver/aot/embedded.h",
)

embed(
    name = "dlpack_header",
    files = ["@dlpack//:include/dlpack/dlpack.h"],
    function = "EmbeddedDlpackHeader",
    header = "tenon/driver/aot/embedded.h",
)

embed(
    name = "runtime_libraries",
    function = "EmbeddedRuntimeLibraries",
    header = "tenon/driver/aot/embedded.h",
    libraries = ["//runtime:ffi"],
)

embed(
    name = "vulkan_libraries",
    function = "EmbeddedVulkanLibraries",
    header = "tenon/driver/aot/embedded.h",
    libraries = ["//runtime/vulkan"],
)

tenon_cc_library(
    name = "c_header",
    visibility = ["//:driver_users"],
    deps = [
        ":c_shapes",
        ":embedded",
        "//driver",
        "//driver:call",
        "//ir",
        "//ir/script:printer",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "c_shapes",
    deps = [
        "//driver",
        "//driver:call",
        "//ir",
        "//ir:attributes",
        "//ir/semantics:entry_checks",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_library(
    name = "embedded",
    srcs = [
        ":abi_header",
        ":dlpack_header",
        ":runtime_libraries",
        ":vulkan_libraries",
    ],
    visibility = ["//:driver_users"],
)

tenon_cc_library(
    name = "ffi_exports",
    deps = [
        "//driver",
        "//ir",
        "//runtime:ffi",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "link",
    visibility = ["//:driver_users"],
    deps = [
        ":embedded",
        ":ffi_exports",
        "//ir",
        "//support:files",
        "//support:held_signals",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/cleanup",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)
