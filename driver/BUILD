load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")
load("//tools:embed.bzl", "embed")

embed(
    name = "abi_header",
    files = ["//runtime:abi.h"],
    function = "EmbeddedAbiHeader",
    header = "tenon/driver/embedded.h",
)

embed(
    name = "dlpack_header",
    files = ["@dlpack//:include/dlpack/dlpack.h"],
    function = "EmbeddedDlpackHeader",
    header = "tenon/driver/embedded.h",
)

embed(
    name = "runtime_libraries",
    function = "EmbeddedRuntimeLibraries",
    header = "tenon/driver/embedded.h",
    libraries = ["//runtime:ffi"],
)

embed(
    name = "vulkan_libraries",
    function = "EmbeddedVulkanLibraries",
    header = "tenon/driver/embedded.h",
    libraries = ["//runtime/vulkan"],
)

tenon_cc_library(
    name = "embedded",
    srcs = [
        ":abi_header",
        ":dlpack_header",
        ":runtime_libraries",
        ":vulkan_libraries",
    ],
    visibility = [":__subpackages__"],
)

tenon_cc_library(
    name = "c_header",
    visibility = ["//:driver_users"],
    deps = [
        ":call",
        ":driver",
        ":embedded",
        "//ir",
        "//ir:data_type",
        "//ir:expr",
        "//ir:function",
        "//ir/script:printer",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "call",
    visibility = ["//:driver_users"],
    deps = [
        ":tensor",
        "//analysis:accesses",
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:argument",
        "//ir:effects",
        "//ir:entry_checks",
        "//ir:index_arithmetic",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "call_test",
    deps = [
        ":call",
        ":tensor",
        "//ir",
        "//ir/interpreter",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "driver",
    srcs = ["compile.cc"],
    hdrs = [
        "compile.h",
        "read_script.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":generate",
        ":kernel",
        ":lower",
        ":read_script",  # So that this one target goes from text to a callable.
        "//codegen/llvm",
        "//codegen/llvm:cpu",
        "//codegen/llvm:jit",
        "//codegen/spirv",
        "//codegen/spirv:validate",
        "//ir",
        "//ir:argument",
        "//ir:calls",
        "//ir:device_program",
        "//ir:try",
        "//runtime",
        "//runtime:abi",
        "//transforms/gpu:split_host_device",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_test(
    name = "compile_test",
    deps = [
        ":call",
        ":driver",
        ":read_script",
        ":tensor",
        "//ir",
        "//ir:argument",
        "//runtime",
        "//runtime:abi",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "device",
    visibility = ["//:driver_users"],
    deps = [
        ":call",
        ":kernel",
        ":resident_tensor",
        "//ir",
        "//ir:argument",
        "//ir:gpu",
        "//ir:try",
        "//runtime:abi",
        "//runtime/vulkan",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@dlpack",
    ],
)

tenon_cc_test(
    name = "device_test",
    deps = [
        ":device",
        ":driver",
        "//ir",
        "//ir:argument",
        "//runtime:abi",
        "//tests:backends",
        "//tests:support",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "ffi_exports",
    deps = [
        ":driver",
        "//ir",
        "//runtime:ffi",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "files",
    visibility = ["//:driver_users"],
    deps = [
        ":held_signals",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/cleanup",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "files_test",
    deps = [
        ":files",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "held_signals",
    visibility = ["//:driver_users"],
)

tenon_cc_test(
    name = "held_signals_test",
    deps = [
        ":held_signals",
    ],
)

tenon_cc_library(
    name = "link",
    visibility = ["//:driver_users"],
    deps = [
        ":embedded",
        ":ffi_exports",
        ":files",
        ":held_signals",
        "//ir",
        "//ir:function",
        "//ir:span",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/cleanup",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "lower",
    visibility = [
        "//:driver_users",
        "//te:__subpackages__",
    ],
    deps = [
        "//analysis:barriers",
        "//analysis:block_claims",
        "//analysis:host_support",
        "//analysis:races",
        "//analysis:reduction",
        "//analysis:sharing",
        "//analysis:tensor_buffer_map",
        "//analysis:thread_races",
        "//analysis:verify_memory",
        "//analysis:well_formed",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:equality",
        "//ir:expr",
        "//ir:function",
        "//ir:gpu",
        "//ir:index_arithmetic",
        "//ir:reduction_nest",
        "//ir:span",
        "//ir:stmt",
        "//ir:tables",
        "//ir:target",
        "//ir:threads",
        "//ir:try",
        "//ir:visit",
        "//ir:workgroups",
        "//transforms:align_storage",
        "//transforms:clear_temporaries",
        "//transforms:double_buffer",
        "//transforms:flatten_buffers",
        "//transforms:fuse_products",
        "//transforms:group_products",
        "//transforms:guard_accesses",
        "//transforms:hoist_allocations",
        "//transforms:insert_prefetches",
        "//transforms:level_sums",
        "//transforms:lower_blocks",
        "//transforms:lower_init",
        "//transforms:lower_match_buffers",
        "//transforms:mark_kernels",
        "//transforms:name_quotients",
        "//transforms:narrow_indices",
        "//transforms:partition_loops",
        "//transforms:place_buffers",
        "//transforms:privatize_temporaries",
        "//transforms:serialize_host_loops",
        "//transforms:share_temporaries",
        "//transforms:shrink_buffers",
        "//transforms:shuffle_accesses",
        "//transforms:simplify",
        "//transforms:unroll_loops",
        "//transforms:vectorize_loops",
        "//transforms:widen_sums",
        "//transforms/autoschedule",
        "//transforms/gpu:exchange_in_subgroups",
        "//transforms/gpu:lower_reductions",
        "//transforms/gpu:narrow_kernels",
        "//transforms/gpu:offload",
        "//transforms/gpu:spill_memory",
        "//transforms/schedule",
        "//transforms/schedule:attributes",
        "//transforms/schedule:schedule_text",
        "//transforms/schedule:trace",
        "//transforms/threads:compact_memory",
        "//transforms/threads:interleave_threads",
        "//transforms/threads:kernels",
        "//transforms/threads:place_barriers",
        "//transforms/threads:unify_threads",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "lower_test",
    deps = [
        ":lower",
        "//ir",
        "//tests:support",
        "//transforms/schedule:trace",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "npy",
    visibility = ["//:driver_users"],
    deps = [
        ":tensor",
        "//ir",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_test(
    name = "npy_test",
    deps = [
        ":npy",
        ":tensor",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "read_script",
    visibility = ["//visibility:public"],
    deps = [
        "//analysis:well_formed",
        "//ir",
        "//ir:call_graph",
        "//ir:try",
        "//ir/script:parser",
        "//transforms:script_complete",
        "//transforms/expand",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "read_script_test",
    deps = [
        ":read_script",
        "//ir",
        "//ir/script:printer",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "software_device",
    srcs = [],
    visibility = ["//:tests_users"],
    deps = [
        "//runtime/vulkan:device",
        "@tenon_software_vulkan//:prefix",
    ],
)

tenon_cc_library(
    name = "tensor",
    visibility = ["//:driver_users"],
    deps = [
        "//ir",
        "//ir:try",
        "//runtime:abi",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/log:absl_check",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_test(
    name = "tensor_test",
    deps = [
        ":tensor",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "verify",
    visibility = [
        "//:driver_users",
        "//te:__subpackages__",
    ],
    deps = [
        ":call",
        ":tensor",
        "//ir",
        "//ir:data_type",
        "//ir:function",
        "//ir:scalar",
        "//ir:span",
        "//ir:try",
        "//ir/interpreter",
        "//ir/interpreter:rounding_error",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "verify_test",
    deps = [
        ":call",
        ":verify",
        "//ir/interpreter",
        "//ir/interpreter:rounding_error",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "tune",
    visibility = ["//:driver_users"],
    deps = [
        ":call",
        ":device",
        ":driver",
        ":lower",
        ":verify",
        "//ir:argument",
        "//ir:effects",
        "//ir:function",
        "//ir:try",
        "//runtime",
        "//transforms/autoschedule",
        "//transforms/autoschedule:tuning",
        "//transforms/schedule",
        "//transforms/schedule:attributes",
        "//transforms/schedule:schedule_text",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "tune_test",
    deps = [
        ":call",
        ":device",
        ":driver",
        ":lower",
        ":software_device",
        ":tune",
        ":verify",
        "//ir:function",
        "//tests:support",
        "//transforms/schedule",
        "//transforms/schedule:schedule_text",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "kernel",
    visibility = ["//:driver_users"],
    deps = [
        ":call",
        ":resident_tensor",
        "//ir:argument",
        "//ir:function",
        "//ir:scalar",
        "//ir:try",
        "//runtime:abi",
        "@com_google_absl//absl/container:inlined_vector",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_library(
    name = "resident_tensor",
    deps = [
        "//ir:span",
        "//ir:try",
        "//runtime:abi",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "constants",
    visibility = ["//visibility:public"],
    deps = [
        ":call",
        ":generate",
        ":kernel",
        ":lower",
        ":resident_tensor",
        "//analysis:constants",
        "//codegen/llvm",
        "//codegen/llvm:jit",
        "//ir:argument",
        "//ir:build",
        "//ir:concurrently",
        "//ir:expr",
        "//ir:function",
        "//ir:span",
        "//ir:stmt",
        "//ir:trusted_arguments",
        "//ir:try",
        "//ir/interpreter",
        "//runtime:abi",
        "//transforms:split_constant_work",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_test(
    name = "constants_test",
    deps = [
        ":call",
        ":constants",
        ":driver",
        ":profile",
        ":read_script",
        ":tensor",
        "//ir:argument",
        "//runtime",
        "//runtime:abi",
        "//tests:backends",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "profile",
    visibility = ["//visibility:public"],
    deps = [
        "//ir:span",
        "//ir:try",
        "//runtime:abi",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/cleanup",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_library(
    name = "generate",
    deps = [
        ":lower",
        "//analysis:host_support",
        "//codegen/llvm",
        "//codegen/llvm:cpu",
        "//codegen/spirv",
        "//codegen/spirv:validate",
        "//ir:c_functions",
        "//ir:calls",
        "//ir:expr",
        "//ir:function",
        "//ir:span",
        "//ir:try",
        "//transforms/gpu:split_host_device",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)
