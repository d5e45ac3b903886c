load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "accesses",
    visibility = ["//:analysis_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:build",
        "//ir:calls",
        "//ir:data_type",
        "//ir:effects",
        "//ir:expr",
        "//ir:match_buffer",
        "//ir:operation",
        "//ir:rewrite",
        "//ir:span",
        "//ir:stmt",
        "//ir:threads",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_test(
    name = "accesses_test",
    deps = [
        ":accesses",
        "//ir",
        "//ir/script:printer",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "barriers",
    visibility = ["//:analysis_users"],
    deps = [
        ":divergence",
        "//ir",
        "//ir:threads",
        "//ir:try",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_test(
    name = "barriers_test",
    deps = [
        ":barriers",
        "//tests:support",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "block_access_region",
    visibility = ["//visibility:public"],
    deps = [
        ":accesses",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:calls",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)

tenon_cc_test(
    name = "block_access_region_test",
    deps = [
        ":block_access_region",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir/script:printer",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "block_claims",
    visibility = ["//:analysis_users"],
    deps = [
        ":accesses",
        ":collision",
        ":dependence",
        ":in_range",
        ":probes",
        ":touches",
        "//analysis/arith:analyzer",
        "//analysis/arith:example",
        "//analysis/arith:image",
        "//analysis/arith:relax",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "block_claims_test",
    deps = [
        ":block_claims",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "bounds",
    visibility = ["//visibility:public"],
    deps = [
        ":accesses",
        ":in_range",
        ":probes",
        ":touches",
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//analysis/arith:example",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "bounds_test",
    deps = [
        ":bounds",
        "//tests:support",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "collision",
    visibility = ["//:analysis_users"],
    deps = [
        ":accesses",
        "//analysis/arith:analyzer",
        "//analysis/arith:example",
        "//analysis/arith:relax",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "coverage",
    visibility = ["//:analysis_users"],
    deps = [
        ":accesses",
        "//analysis/arith:analyzer",
        "//analysis/arith:image",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:effects",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "coverage_test",
    deps = [
        ":coverage",
        "//analysis/arith:analyzer",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "dependence",
    visibility = ["//:analysis_users"],
    deps = [
        ":accesses",
        ":meeting",
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//ir",
        "//ir/script:printer",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/log:absl_check",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "dependence_test",
    deps = [
        ":dependence",
        "//analysis/arith:analyzer",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "digits",
    visibility = ["//:analysis_users"],
    deps = [
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_test(
    name = "digits_test",
    deps = [
        ":digits",
        "//ir",
        "//ir/script:printer",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "divergence",
    visibility = ["//:analysis_users"],
    deps = [
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)

tenon_cc_test(
    name = "divergence_test",
    deps = [
        ":divergence",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "enumeration",
    deps = [
        ":accesses",
        ":meeting",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_test(
    name = "enumeration_test",
    deps = [
        ":accesses",
        ":enumeration",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "host_support",
    visibility = ["//:analysis_users"],
    deps = [
        "//ir",
        "//ir:c_functions",
        "//ir:calls",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "host_support_test",
    deps = [
        ":host_support",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "in_range",
    visibility = ["//:analysis_users"],
    deps = [
        ":accesses",
        ":probes",
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//analysis/arith:example",
        "//analysis/arith:image",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:build",
        "//ir:equality",
        "//ir:expr",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "init_hoisting",
    visibility = ["//:analysis_users"],
    deps = [
        ":accesses",
        ":dependence",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:effects",
        "//ir:reduction_nest",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_library(
    name = "meeting",
    visibility = ["//:analysis_users"],
    deps = [
        ":accesses",
        ":digits",
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//analysis/arith:interval",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_library(
    name = "probes",
    visibility = ["//:analysis_users"],
    deps = [
        ":accesses",
        "//analysis/arith:relax",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)

tenon_cc_library(
    name = "races",
    visibility = ["//visibility:public"],
    deps = [
        ":collision",
        ":dependence",
        ":reduction",
        "//analysis/arith:analyzer",
        "//analysis/arith:example",
        "//ir",
        "//ir:expr",
        "//ir:function",
        "//ir:rewrite",
        "//ir:span",
        "//ir:stmt",
        "//ir:threads",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "races_test",
    deps = [
        ":races",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "reduction",
    visibility = ["//:analysis_users"],
    deps = [
        ":accesses",
        "//analysis/arith:relax",
        "//ir",
        "//ir:build",
        "//ir:data_type",
        "//ir:effects",
        "//ir:equality",
        "//ir:expr",
        "//ir:operation",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:sums",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "reduction_test",
    deps = [
        ":reduction",
        "//ir",
        "//ir/script:printer",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "sharing",
    visibility = ["//:analysis_users"],
    deps = [
        ":accesses",
        ":divergence",
        ":enumeration",
        ":meeting",
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_library(
    name = "sum_loops",
    visibility = ["//:analysis_users"],
    deps = [
        ":accesses",
        ":dependence",
        ":meeting",
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//ir:build",
        "//ir:data_type",
        "//ir:effects",
        "//ir:equality",
        "//ir:expr",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:sums",
        "//ir:threads",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_test(
    name = "sum_loops_test",
    deps = [
        ":sum_loops",
        "//analysis/arith:analyzer",
        "//ir:function",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "tensor_buffer_map",
    visibility = ["//visibility:public"],
    deps = [
        "//ir",
        "//ir/script:printer",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "tensor_buffer_map_test",
    deps = [
        ":tensor_buffer_map",
        "//ir",
    ],
)

tenon_cc_library(
    name = "thread_races",
    visibility = ["//:analysis_users"],
    deps = [
        ":accesses",
        ":collision",
        ":divergence",
        ":reduction",
        ":sharing",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:build",
        "//ir:data_type",
        "//ir:effects",
        "//ir:equality",
        "//ir:expr",
        "//ir:operation",
        "//ir:rewrite",
        "//ir:span",
        "//ir:stmt",
        "//ir:threads",
        "//ir:try",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "thread_races_test",
    deps = [
        ":sharing",
        ":thread_races",
        "//analysis/arith:analyzer",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "touches",
    visibility = ["//:analysis_users"],
    deps = [
        "//ir",
        "//ir:threads",
        "//ir/script:printer",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "touches_test",
    deps = [
        ":touches",
        "//ir",
        "//ir/script:printer",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "unwritten_reads",
    visibility = ["//:analysis_users"],
    deps = [
        ":accesses",
        ":in_range",
        "//analysis/arith:analyzer",
        "//analysis/arith:example",
        "//analysis/arith:image",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//ir:build",
        "//ir:data_type",
        "//ir:expr",
        "//ir:function",
        "//ir:operation",
        "//ir:rewrite",
        "//ir:span",
        "//ir:stmt",
        "//ir:threads",
        "//ir:try",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "unwritten_reads_test",
    deps = [
        ":unwritten_reads",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "verify_memory",
    visibility = ["//visibility:public"],
    deps = [
        "//ir",
        "//ir:threads",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "verify_memory_test",
    deps = [
        ":verify_memory",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "well_formed",
    visibility = ["//visibility:public"],
    deps = [
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:match_buffer",
        "//ir:threads",
        "//ir:trusted_arguments",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "well_formed_test",
    deps = [
        ":well_formed",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "work",
    visibility = ["//:analysis_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:interval",
        "//ir",
        "//ir:operation",
        "//ir:stmt",
        "//ir:visit",
    ],
)

tenon_cc_test(
    name = "work_test",
    deps = [
        ":work",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "operations",
    visibility = ["//:analysis_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:interval",
        "//ir:build",
        "//ir:expr",
        "//ir:operation",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:visit",
    ],
)

tenon_cc_test(
    name = "operations_test",
    deps = [
        ":operations",
        "//ir:build",
        "//ir:function",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "constants",
    visibility = ["//:analysis_users"],
    deps = [
        "//ir:effects",
        "//ir:expr",
        "//ir:function",
        "//ir:operation",
        "//ir:stmt",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/strings",
    ],
)
