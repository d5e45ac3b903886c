# Build macros, the Bazel wrapper and lint.
