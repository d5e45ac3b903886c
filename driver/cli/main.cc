#include "tenon/driver/cli/process.h"

int main(int argc, char** argv) { return tenon::cli::RunAsProcess({argv + 1, argv + argc}); }
