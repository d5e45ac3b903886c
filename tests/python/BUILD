load(":python_test.bzl", "python_test")

python_test(name = "arrays_test")

python_test(name = "decoders_test")

python_test(
    name = "docs_test",
    data = [
        "//:README.md",
        "//:docs/python.md",
        "//examples/model:edges.onnx",
    ],
)

python_test(name = "jit_test")

python_test(name = "models_test")

python_test(name = "process_test")

python_test(
    name = "saved_test",
    data = ["format_1.tenon"],
)

python_test(name = "vulkan_test")
