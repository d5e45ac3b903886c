#ifndef TENON_DRIVER_SIZE_VALUES_H_
#define TENON_DRIVER_SIZE_VALUES_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "tenon/analysis/cost/trend.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/scalar.h"

namespace tenon {

// The values that a function's sizes and scalars have in one call, as far as they are known.
class SizeValues {
 public:
  struct Given {
    Buffer buffer;
    std::span<const int64_t> shape;
  };

  // A variable keeps the first value that it gets.
  void Set(const Var& var, const Scalar& value) { values_.emplace(var, Expr(Constant{value})); }
  // Sets the sizes that these shapes decide. One with the wrong number of dimensions decides none.
  void Solve(const std::vector<Given>& tensors);

  bool Has(const Var& var) const { return values_.contains(var); }
  const Scalar& at(const Var& var) const { return values_.at(var).As<Constant>()->value; }
  std::optional<int64_t> ValueOf(const Expr& expr) const;

 private:
  // Returns whether it has set one.
  bool SolveFrom(const Expr& extent, int64_t actual);

  VarMap values_;
};

// Refuses a name that none of the functions has, which would otherwise cost speed in silence.
absl::Status CheckTypicalSizes(const TypicalSizes& sizes, const std::vector<PrimFunc>& functions);

}  // namespace tenon

#endif  // TENON_DRIVER_SIZE_VALUES_H_
