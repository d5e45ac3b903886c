#ifndef TENON_IR_FUNCTION_H_
#define TENON_IR_FUNCTION_H_

#include <cstdint>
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

// How much of a function has been proved to stay inside its buffers, whatever steps follow.
enum class BoundsProof : uint8_t { kNone, kAllButGathers, kComplete };

// What the compiler acts on in a function, besides its code. attributes.h spells these for scripts.
struct FunctionDirectives {
  std::string schedule;  // The text of steps that come before the automatic ones.
  // The name of a float reduction that has been reordered already, for --strict-fp to refuse.
  std::string reordered_reduction;
  bool offloads_rest = false;  // One thread of the GPU may run what is outside kernels.
  BoundsProof bounds = BoundsProof::kNone;

  // No script can say these two: the data of the weights, be they tables or arguments, and how many
  // of the last arguments the compiler supplies itself, so that the entry checks none.
  std::vector<Var> constants;
  int trusted_arguments = 0;
  // Nor this: it stands for a model's operators, which their mathematics defines, and not its
  // loops.
  bool is_model = false;
  static constexpr auto Fields() {
    using N = FunctionDirectives;
    return std::tuple(&N::schedule, &N::reordered_reduction, &N::offloads_rest, &N::bounds,
                      Cosmetic(&N::is_model), Cosmetic(&N::constants), &N::trusted_arguments);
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
  FunctionDirectives directives;

  PrimFunc WithBody(Stmt new_body) const {
    PrimFunc copy = *this;
    copy.body = std::move(new_body);
    return copy;
  }

  static constexpr auto Fields() {
    using N = PrimFunc;
    return std::tuple(Cosmetic(&N::name), Defines(&N::sizes), &N::params, &N::target, &N::attrs,
                      &N::body, Cosmetic(&N::span), &N::result, &N::directives);
  }
};

struct Module {
  std::string name;  // Of the class that held the functions, if one did.
  std::vector<PrimFunc> functions;
  std::vector<std::string> notes;  // A diagnostic for each function of the file that was left out.
};

}  // namespace tenon

#endif  // TENON_IR_FUNCTION_H_
