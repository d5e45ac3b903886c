load(":package.bzl", "python_package")

# tests/python/check.sh compares it with what `tenon --version` says.
VERSION = "0.2.0"

python_package(
    name = "package",
    srcs = glob(["tenon/*"]),
    extension = "//python/native:_native.abi3.so",
    tags = ["python"],
    visibility = ["//tests/python:__pkg__"],
)

genrule(
    name = "wheel",
    srcs = [
        "packaging/write_wheel.py",
        ":package",
        "//:LICENSE",
        "//:README.md",
        "//driver/rules:THIRD_PARTY",
    ],
    outs = ["tenon_compiler-%s-cp312-abi3-manylinux_2_28_x86_64.whl" % VERSION],
    cmd = """SOURCE_DATE_EPOCH=315532800 $(location @tenon_python//:bin/python3.12) -I \
        $(location packaging/write_wheel.py) $@ $(location :package) $(location //:README.md) \
        $(location //:LICENSE) $(location //driver/rules:THIRD_PARTY)""",
    # Only the pinned compiler links against a C library as old as the name says.
    tags = ["manual"],
    tools = ["@tenon_python//:bin/python3.12"],
)
