workspace(name = "tenon")

# Bazel's built-in toolchains name these three repositories. The stand-ins keep
# the build off the network; a repository that depends on Tenon brings its own.
local_repository(
    name = "rules_cc",
    path = "third_party/stand_ins/rules_cc",
)

local_repository(
    name = "bazel_skylib",
    path = "third_party/stand_ins/bazel_skylib",
)

local_repository(
    name = "rules_python",
    path = "third_party/stand_ins/rules_python",
)

load("//third_party:dependencies.bzl", "tenon_dependencies", "tenon_development_dependencies")

tenon_dependencies()

tenon_development_dependencies()
