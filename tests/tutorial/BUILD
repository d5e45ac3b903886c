# buildifier: disable=native-sh-test
sh_test(
    name = "tutorial_test",
    size = "small",
    srcs = ["tutorial_test.sh"],
    data = [
        "follow.sh",
        "//:docs/tutorial.md",
        "//:tenon",
    ],
)
