#ifndef TENON_IR_FUNCTION_H_
#define TENON_IR_FUNCTION_H_

#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/fields.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/target.h"

namespace tenon {

// A scalar, or the handle of a tensor together with the buffer that describes it.
struct Param {
  Var var;
  Buffer buffer;  // Null for a scalar.

  // What users call the argument.
  const std::string& name() const { return buffer ? buffer->name : var.name(); }

  static constexpr auto Fields() {
    // A buffer's shape may use a later parameter, so PrimFunc defines them all first.
    return std::tuple(Cosmetic(&Param::var), Defines(&Param::buffer));
  }
};

struct PrimFunc {
  std::string name;
  std::vector<Param> params;
  std::vector<Var> sizes;  // Variables that take their values from the tensors' layouts.
  std::optional<Target> target;
  Annotations attrs;
  Stmt body;
  Span span;
  DataType result = kVoid;  // Of what it returns.

  PrimFunc WithBody(Stmt new_body) const {
    PrimFunc copy = *this;
    copy.body = std::move(new_body);
    return copy;
  }

  static constexpr auto Fields() {
    using N = PrimFunc;
    return std::tuple(Cosmetic(&N::name), Defines(&N::sizes), &N::params, &N::target, &N::attrs,
                      &N::body, Cosmetic(&N::span), &N::result);
  }
};

struct Module {
  std::string name;  // Of the class that held the functions, if one did.
  std::vector<PrimFunc> functions;
  std::vector<std::string> notes;  // A diagnostic for each function of the file that was left out.
};

}  // namespace tenon

#endif  // TENON_IR_FUNCTION_H_
