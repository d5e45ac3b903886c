# The clang-tidy aspect, which `--config=tidy` applies.
load("//tools:cc.bzl", "tenon_cc_binary")

tenon_cc_binary(
    name = "own_code_only.so",
    srcs = ["own_code_only.cc"],
    linkshared = True,
    # Only linting should install the linters.
    tags = ["manual"],
    deps = ["@tenon_lint//:headers"],
)
