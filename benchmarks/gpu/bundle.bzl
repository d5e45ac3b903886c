"""Kernels that are compiled ahead of time, in a folder with all that runs them."""

load("//driver/rules:relocatable.bzl", "relocatable_program")
load("//tools:cc.bzl", "tenon_cc_binary")

def gpu_bundle(name, profile, sizes, tags = []):
    """Makes the folder `name`, for a machine that has just a Vulkan driver.

    Args:
      name: Of the folder.
      profile: What --gpu takes.
      sizes: "large" or "small".
      tags: For each target.
    """
    native.genrule(
        name = name + "_kernels",
        # The generator is no tool, or the compiler would be built a second time.
        srcs = [":generator", "//benchmarks:kernels"],
        outs = [name + "_table.cc", name + "_kernels.a"],
        cmd = """objects=$$(mktemp -d)
            $(location :generator)/bin/generate {profile} {sizes} $$objects >$(location {name}_table.cc)
            $(AR) rcsD $(location {name}_kernels.a) $$objects/*.o
            rm -r $$objects""".format(name = name, profile = profile, sizes = sizes),
        tags = tags,
        toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
    )
    tenon_cc_binary(
        name = name + "_run",
        srcs = [name + "_kernels"],
        linkopts = ["-Wl,-rpath,$$ORIGIN/../lib/tenon"],
        tags = tags,
        deps = [":bundled", ":run"],
    )
    relocatable_program(
        name = name,
        binary = name + "_run",
        program = "run",
        files = ["beside_pytorch.py", "@tenon_software_vulkan//:lib/libvulkan.so.1"],
        strip = True,
        tags = tags,
        toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
    )
