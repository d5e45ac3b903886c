"""Runs pytest on the package as the wheel holds it."""

def python_test(name, data = []):
    """A test made of `name`.py."""

    # buildifier: disable=native-sh-test
    native.sh_test(
        name = name,
        size = "medium",
        srcs = ["run_pytest.sh"],
        args = ["$(rootpath %s.py)" % name],
        data = data + [
            name + ".py",
            "support.py",
            "//python:package",
            "@tenon_python//:bin/python3.12",
            "@tenon_software_vulkan//:device",
            "@tenon_software_vulkan//:lib/libvulkan.so.1",
        ],
        env = {
            "LOADER": "$(rootpath @tenon_software_vulkan//:lib/libvulkan.so.1)",
            "PACKAGE": "$(rootpath //python:package)",
            "PYTHON": "$(rootpath @tenon_python//:bin/python3.12)",
        },
        tags = ["python"],
    )
