"""The pinned software device, for tests and examples that open Vulkan as a shipped program does."""

load("@tenon_software_vulkan//:prefix.bzl", "PREFIX")

SOFTWARE_VULKAN_ENV = {
    "LD_LIBRARY_PATH": PREFIX + "/lib",
    "VK_ADD_DRIVER_FILES": PREFIX + "/share/vulkan/icd.d/lvp_icd.x86_64.json",
}
