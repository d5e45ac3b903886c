# The clang-tidy aspect, which `--config=tidy` applies.
load(":clang_tidy.bzl", "precompiled_header")

precompiled_header(
    name = "common_headers",
    src = "common_headers.h",
    tags = ["manual"],
    deps = [
        "@com_google_absl//absl/status:statusor",
        "@com_google_googletest//:gtest",
    ],
)
