load("@bazel_tools//tools/cpp:unix_cc_toolchain_config.bzl", "cc_toolchain_config")
load("@rules_cc//cc:defs.bzl", "cc_toolchain")
load(":prefix.bzl", "PREFIX")

# A cross compiler, as a project that builds for AArch64 has one. check.sh writes prefix.bzl.

CONSTRAINTS = [
    "@platforms//cpu:aarch64",
    "@platforms//os:linux",
]

platform(
    name = "aarch64",
    constraint_values = CONSTRAINTS,
)

cc_toolchain_config(
    name = "config",
    abi_libc_version = "local",
    abi_version = "local",
    compiler = "gcc",
    cpu = "aarch64",
    cxx_builtin_include_directories = [PREFIX],
    host_system_name = "local",
    link_flags = ["-static"],
    target_libc = "glibc",
    target_system_name = "aarch64-linux-gnu",
    tool_paths = {
        tool: PREFIX + "/bin/aarch64-conda-linux-gnu-" + tool
        for tool in "ar cpp gcc gcov ld llvm-cov nm objcopy objdump strip".split(" ")
    },
    toolchain_identifier = "aarch64",
)

filegroup(name = "none")

cc_toolchain(
    name = "gcc",
    all_files = ":none",
    compiler_files = ":none",
    dwp_files = ":none",
    linker_files = ":none",
    objcopy_files = ":none",
    strip_files = ":none",
    toolchain_config = ":config",
)

toolchain(
    name = "toolchain",
    target_compatible_with = CONSTRAINTS,
    toolchain = ":gcc",
    toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
)
