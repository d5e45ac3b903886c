#ifndef TENON_IR_SCRIPT_PARSER_H_
#define TENON_IR_SCRIPT_PARSER_H_

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"

namespace tenon {

inline constexpr size_t kMaxScriptBytes = size_t{16} << 20;

// Values for a script's module-level constants and free names, as Python text.
// A value that is no Python constant, such as float16, is taken as a string.
using Definitions = std::map<std::string, std::string>;

// Reads every @T.prim_func of a TVMScript file, also those inside other functions, and skips the
// Python around them. `name` is what errors call the file. A definition that matches no constant
// or free name is a NotFound error; any other error is InvalidArgument. With `only_function`, a
// mistake in a function that it does not call leaves just that one out.
absl::StatusOr<Module> ParseScript(std::string_view text, std::string_view name = "<script>",
                                   const Definitions& definitions = {},
                                   std::string_view only_function = "");

}  // namespace tenon

#endif  // TENON_IR_SCRIPT_PARSER_H_
