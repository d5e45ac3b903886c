load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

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
        "//ir:attributes",
        "//ir:program",
        "//ir/script:parser",
        "//ir/semantics:argument",
        "//runtime",
        "//runtime:abi",
        "//support:try",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "call",
    visibility = ["//:driver_users"],
    deps = [
        ":size_values",
        "//analysis/arith:relax",
        "//analysis/dependence:accesses",
        "//driver/data:tensor",
        "//ir",
        "//ir:effects",
        "//ir/semantics:argument",
        "//ir/semantics:index_arithmetic",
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

tenon_cc_test(
    name = "call_test",
    deps = [
        ":call",
        "//driver/data:tensor",
        "//ir",
        "//ir/interpreter",
        "//tests:support",
    ],
)

tenon_cc_test(
    name = "compile_test",
    deps = [
        ":call",
        ":driver",
        ":read_script",
        "//driver/data:tensor",
        "//ir",
        "//ir/semantics:argument",
        "//runtime",
        "//runtime:abi",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "constants",
    visibility = ["//visibility:public"],
    deps = [
        ":generate",
        ":kernel",
        ":lower",
        "//driver/data:resident_tensor",
        "//ir",
        "//runtime:abi",
        "//support:try",
        "//transforms/program:bind_constants",
        "@com_google_absl//absl/status:statusor",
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
        "//driver/data:tensor",
        "//ir/semantics:argument",
        "//runtime",
        "//runtime:abi",
        "//tests:backends",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "device",
    visibility = ["//:driver_users"],
    deps = [
        ":kernel",
        "//ir",
        "//ir:gpu",
        "//ir/semantics:argument",
        "//runtime:abi",
        "//runtime/vulkan",
        "//support:try",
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
        "//ir/semantics:argument",
        "//runtime:abi",
        "//tests:backends",
        "//tests:support",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "explain",
    visibility = ["//:driver_users"],
    deps = [
        "//analysis/cost:work",
        "//ir",
        "//ir:threads",
        "//support:diagnostic",
        "//transforms/schedule",
        "//transforms/schedule:decision",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "explain_test",
    deps = [
        ":explain",
        ":lower",
        "//ir",
        "//ir:gpu",
        "//tests:support",
        "//transforms/normalize:script_complete",
        "//transforms/schedule",
        "//transforms/schedule:decision",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "fold_constants",
    visibility = ["//benchmarks/gpu:__pkg__"],
    deps = [
        ":kernel",
        ":lower",
        "//analysis/cost:work",
        "//codegen/llvm",
        "//codegen/llvm:jit",
        "//driver/data:resident_tensor",
        "//ir",
        "//ir:program",
        "//ir/interpreter",
        "//ir/semantics:argument",
        "//ir/semantics:index_arithmetic",
        "//runtime:abi",
        "//support:concurrently",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "generate",
    visibility = ["//:driver_users"],
    deps = [
        ":fold_constants",
        ":image",
        ":kernel",
        ":lower",
        ":lower_program",
        "//analysis/verify:host_support",
        "//codegen/llvm",
        "//codegen/llvm:cpu",
        "//codegen/spirv",
        "//codegen/spirv:validate",
        "//ir",
        "//ir:calls",
        "//ir:gpu",
        "//ir:program",
        "//ir:threads",
        "//ir/semantics:c_functions",
        "//ir/semantics:entry_checks",
        "//runtime:abi",
        "//support:try",
        "//transforms/gpu:split_host_device",
        "//transforms/program:host",
        "//transforms/program:waits",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "image",
    visibility = ["//:driver_users"],
    deps = [
        ":kernel",
        "//codegen/llvm:jit",
        "//driver/data:resident_tensor",
        "//ir",
        "//runtime:abi",
        "//support:try",
        "@com_google_absl//absl/status:statusor",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "kernel",
    visibility = ["//:driver_users"],
    deps = [
        ":call",
        "//driver/data:resident_tensor",
        "//ir",
        "//ir/semantics:argument",
        "//runtime:abi",
        "//support:try",
        "@com_google_absl//absl/container:inlined_vector",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_library(
    name = "lower",
    visibility = [
        "//:driver_users",
        "//te:__subpackages__",
    ],
    deps = [
        ":explain",
        "//analysis:races",
        "//analysis:tensor_buffer_map",
        "//analysis:verify_memory",
        "//analysis:well_formed",
        "//analysis/arith:analyzer",
        "//analysis/cost:trend",
        "//analysis/dependence:sharing",
        "//analysis/reductions:reduction",
        "//analysis/verify:barriers",
        "//analysis/verify:block_claims",
        "//analysis/verify:host_support",
        "//analysis/verify:thread_races",
        "//ir",
        "//ir:attributes",
        "//ir:dot_product",
        "//ir:gpu",
        "//ir:threads",
        "//ir/semantics:index_arithmetic",
        "//ir/semantics:matrix_product",
        "//ir/semantics:reduction_nest",
        "//ir/semantics:tables",
        "//ir/semantics:workgroups",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "//transforms/autoschedule",
        "//transforms/autoschedule/common:tuning",
        "//transforms/gpu:exchange_in_subgroups",
        "//transforms/gpu:form_matrix_products",
        "//transforms/gpu:load_early",
        "//transforms/gpu:lower_reductions",
        "//transforms/gpu:narrow_kernels",
        "//transforms/gpu:offload",
        "//transforms/gpu:spill_memory",
        "//transforms/lower:flatten_buffers",
        "//transforms/lower:guard_accesses",
        "//transforms/lower:lower_blocks",
        "//transforms/lower:lower_init",
        "//transforms/lower:mark_kernels",
        "//transforms/lower:partition_loops",
        "//transforms/lower:unroll_loops",
        "//transforms/lower:widen_offsets",
        "//transforms/memory:align_storage",
        "//transforms/memory:clear_temporaries",
        "//transforms/memory:double_buffer",
        "//transforms/memory:hoist_allocations",
        "//transforms/memory:insert_prefetches",
        "//transforms/memory:place_buffers",
        "//transforms/memory:share_temporaries",
        "//transforms/memory:shrink_buffers",
        "//transforms/normalize:lower_match_buffers",
        "//transforms/normalize:name_quotients",
        "//transforms/normalize:serialize_host_loops",
        "//transforms/normalize:simplify",
        "//transforms/schedule",
        "//transforms/schedule:privatize_temporaries",
        "//transforms/schedule:schedule_text",
        "//transforms/schedule:trace",
        "//transforms/sums:fuse_products",
        "//transforms/sums:level_sums",
        "//transforms/sums:widen_sums",
        "//transforms/threads:compact_memory",
        "//transforms/threads:interleave_threads",
        "//transforms/threads:kernels",
        "//transforms/threads:place_barriers",
        "//transforms/threads:unify_threads",
        "//transforms/vector:form_tile_products",
        "//transforms/vector:group_products",
        "//transforms/vector:narrow_indices",
        "//transforms/vector:prepare_lanes",
        "//transforms/vector:shuffle_accesses",
        "//transforms/vector:vectorize_loops",
        "//transforms/vector:vectorize_remaining",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "lower_program_test",
    deps = [
        ":driver",
        ":lower",
        ":lower_program",
        "//ir",
        "//ir:program",
        "//ir/script:printer",
        "//tests:backends",
        "//tests:support",
        "//transforms/program:host",
        "//transforms/schedule",
        "//transforms/schedule:schedule_text",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "lower_test",
    deps = [
        ":lower",
        "//ir",
        "//support:diagnostic",
        "//tests:support",
        "//transforms/schedule",
        "//transforms/schedule:trace",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "lower_program",
    visibility = ["//:driver_users"],
    deps = [
        ":lower",
        "//analysis/cost:trend",
        "//analysis/cost:work",
        "//ir",
        "//ir:effects",
        "//ir:program",
        "//support:concurrently",
        "//support:diagnostic",
        "//support:try",
        "//transforms/program:arena",
        "//transforms/program:hoist_constant_work",
        "//transforms/program:one_row",
        "//transforms/program:partition",
        "//transforms/schedule",
        "//transforms/schedule:trace",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "profile",
    visibility = ["//visibility:public"],
    deps = [
        "//ir",
        "//runtime:abi",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/cleanup",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_library(
    name = "read_script",
    visibility = ["//visibility:public"],
    deps = [
        "//analysis:well_formed",
        "//ir",
        "//ir:call_graph",
        "//ir/script:parser",
        "//support:diagnostic",
        "//support:try",
        "//transforms/expand",
        "//transforms/normalize:script_complete",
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
    name = "size_values",
    visibility = ["//:driver_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//analysis/cost:trend",
        "//ir",
        "//ir/semantics:entry_checks",
        "//support:diagnostic",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "size_values_test",
    deps = [
        ":size_values",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "software_device",
    srcs = [],
    visibility = ["//:tests_users"],
    deps = [
        "//runtime/vulkan",
        "@tenon_software_vulkan//:prefix",
    ],
)

tenon_cc_library(
    name = "tune",
    visibility = ["//:driver_users"],
    deps = [
        ":call",
        ":device",
        ":generate",
        ":lower",
        ":verify",
        "//driver/data:resident_tensor",
        "//ir",
        "//ir:effects",
        "//ir:program",
        "//runtime",
        "//support:try",
        "//transforms/autoschedule",
        "//transforms/autoschedule/common:tuning",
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
        "//ir",
        "//tests:support",
        "//transforms/schedule",
        "//transforms/schedule:schedule_text",
        "@com_google_absl//absl/strings",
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
        "//driver/data:tensor",
        "//ir",
        "//ir/interpreter",
        "//ir/interpreter:rounding_error",
        "//support:diagnostic",
        "//support:try",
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
