#ifndef TENON_IR_SCRIPT_STATEMENTS_DIALECT_H_
#define TENON_IR_SCRIPT_STATEMENTS_DIALECT_H_

#include <cstdint>
#include <string_view>

#include "tenon/ir/script/python/syntax.h"

namespace tenon::script {

// The dialects differ in a few meanings; for the rest, each may use the names of all.
enum class Dialect : uint8_t {
  kOldest,  // Up to TVM 0.10, where `/` divides integers.
  kTir,
  kTirx,    // From TVM 0.24, where a scalar can change and T.alloc_buffer is a statement.
  kPython,  // Of @tenon.jit: as kTir, but a scalar can change, and has a type that holds its
            // values.
};

inline bool LetsScalarsChange(Dialect dialect) { return dialect >= Dialect::kTirx; }

// The dialect of a @T.prim_func in a file that does, or does not, import tirx.
Dialect DialectOf(const Syntax& definition, bool imports_tirx);

// A commented import counts, as TVM prints one.
bool ImportsTirx(std::string_view file);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_STATEMENTS_DIALECT_H_
