# The clang-tidy aspect, which `--config=tidy` applies.
