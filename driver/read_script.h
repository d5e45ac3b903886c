#ifndef TENON_DRIVER_READ_SCRIPT_H_
#define TENON_DRIVER_READ_SCRIPT_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/parser.h"

namespace tenon {

// Parses and completes a script, as `tenon print` shows it. A name may have no value yet. The
// arguments are those of ParseScript; with `only_function`, the functions that it calls stay too.
absl::StatusOr<Module> ReadScriptAsWritten(std::string_view text,
                                           std::string_view name = "<script>",
                                           const Definitions& definitions = {},
                                           std::string_view only_function = "");

// The same, ready to compile: each function is checked, and has its calls inlined. A helper that
// takes bare pointers is left out, unless it is asked for.
absl::StatusOr<Module> ReadScript(std::string_view text, std::string_view name = "<script>",
                                  const Definitions& definitions = {},
                                  std::string_view only_function = "");

// The function called `name`; without one, the only function or else `main`.
absl::StatusOr<PrimFunc> SelectFunction(const Module& module, std::string_view name = "");

}  // namespace tenon

#endif  // TENON_DRIVER_READ_SCRIPT_H_
