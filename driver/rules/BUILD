load(":relocatable.bzl", "relocatable_program")

package(default_visibility = ["//:__pkg__"])

exports_files([
    "TenonConfig.cmake",
    "THIRD_PARTY",
])

relocatable_program(
    name = "compiler",
    binary = "//driver/cli:portable",
    program = "tenon",
)

# Where the target is the build machine too, this saves building the compiler twice.
config_setting(
    name = "reuses_target_compiler",
    constraint_values = ["@platforms//cpu:x86_64"],
    define_values = {"tenon_compiler": "target"},
    visibility = ["//visibility:private"],
)

filegroup(
    name = "target_compiler",
    srcs = select({
        ":reuses_target_compiler": [":compiler"],
        "//conditions:default": [],
    }),
)
