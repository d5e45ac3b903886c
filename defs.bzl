"""Tenon's Bazel rules. docs/bazel.md is the guide."""

load("//driver/rules:library.bzl", _tenon_library = "tenon_library")
load("//driver/rules:runners.bzl", _tenon_benchmark = "tenon_benchmark", _tenon_test = "tenon_test")

tenon_library = _tenon_library
tenon_test = _tenon_test
tenon_benchmark = _tenon_benchmark
