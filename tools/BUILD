load(":cc.bzl", "tenon_cc_library")

config_setting(
    name = "gcc",
    flag_values = {"@bazel_tools//tools/cpp:compiler": "gcc"},
    visibility = ["//:__subpackages__"],
)

tenon_cc_library(
    name = "asan_options",
    hdrs = [],
    visibility = ["//:__subpackages__"],
    alwayslink = True,
)

config_setting(
    name = "precompiles",
    define_values = {"tenon_precompile": "true"},
    visibility = ["//:__subpackages__"],
)
