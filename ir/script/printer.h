#ifndef TENON_IR_SCRIPT_PRINTER_H_
#define TENON_IR_SCRIPT_PRINTER_H_

#include <string>

#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Prints TVMScript. A module or a function reads back as structurally equal IR,
// unless it holds a producer, which no script can define.
std::string ToScript(const Module& module);
std::string ToScript(const PrimFunc& func);
std::string ToScript(const Stmt& stmt);
std::string ToScript(const Expr& expr);
std::string ToScript(const BufferRegion& region);
std::string ToScript(const AttrValue& value);

}  // namespace tenon

#endif  // TENON_IR_SCRIPT_PRINTER_H_
