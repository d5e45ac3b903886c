#include "tenon/ir/interpreter/running_sum.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/visit.h"

namespace tenon::interpreter {
namespace {

// Compiled code sums in levels, so a term goes through fewer roundings than this however many there
// are.
constexpr int64_t kLongestChain = 8192;

double FiniteSize(double value) { return std::isfinite(value) ? std::fabs(value) : 0; }

class SumStoreFinder {
 public:
  absl::flat_hash_map<const BufferStore*, SumStore> found;

  void Visit(const Stmt& stmt) {
    if (const auto* store = stmt.As<BufferStore>()) return Consider(*store);
    if (const auto* let = stmt.As<LetStmt>()) return Define(let->var, let->value);
    if (const auto* block = stmt.As<Block>()) {
      for (const BlockAxis& axis : block->axes) Define(axis.var, axis.value);
    }
    const size_t depth = loops_.size();
    // No index mentions the variable that stands for a while loop.
    if (stmt.As<While>()) loops_.emplace_back("while", kInt64);
    if (const auto* loop = stmt.As<For>()) {
      loops_.push_back(loop->var);
      origins_[loop->var] = {{loop->var}, false, loop->var};
    }
    for (const Stmt& child : ChildrenOf(stmt)) Visit(child);
    loops_.resize(depth);
  }

 private:
  // What a value is worked out from.
  struct Origin {
    absl::flat_hash_set<Var> loops;
    bool is_loaded = false;
    Var same_as;  // The loop whose variable it is, if it is just that.
  };

  Origin OriginOf(const Expr& value) const {
    if (const auto known = origins_.find(Var::From(value)); known != origins_.end())
      return known->second;
    Origin origin{.is_loaded = !IsPure(value)};
    for (const Var& var : VarsOf(value)) {
      const auto known = origins_.find(var);
      if (known == origins_.end()) continue;
      origin.loops.insert(known->second.loops.begin(), known->second.loops.end());
      origin.is_loaded |= known->second.is_loaded;
    }
    return origin;
  }

  void Define(const Var& var, const Expr& value) {
    origins_.insert_or_assign(var, OriginOf(value));
  }

  void Consider(const BufferStore& store) {
    std::optional<SumUpdate> update = SumUpdate::Match(store);
    if (!update) return;
    std::vector<Var> unmentioned = loops_;
    std::vector<Var> may_revisit = loops_;
    bool is_loaded = false;
    for (const Expr& index : store.indices) {
      const Origin origin = OriginOf(index);
      std::erase_if(unmentioned, [&](const Var& loop) { return origin.loops.contains(loop); });
      std::erase(may_revisit, origin.same_as);
      is_loaded |= origin.is_loaded;
    }
    if (!may_revisit.empty())
      found[&store] = {*std::move(update), is_loaded || !unmentioned.empty()};
  }

  std::vector<Var> loops_;
  absl::flat_hash_map<Var, Origin> origins_;
};

}  // namespace

RunningSum::RunningSum(const Lane& start)
    : high_(start.value.ToDouble()), magnitude_(FiniteSize(high_)), tolerance_(start.tolerance) {}

void RunningSum::AddExactly(double value, double remainder) {
  const double sum = high_ + value;
  const double from_value = sum - high_;
  const double lost = (high_ - (sum - from_value)) + (value - from_value) + remainder;
  if (std::isfinite(lost)) low_ += lost;
  high_ = sum;
  magnitude_ += FiniteSize(value);
  ++additions_;
}

void RunningSum::Add(const Lane& term) {
  AddExactly(term.value.ToDouble(), 0);
  tolerance_ += term.tolerance;
}

void RunningSum::AddProduct(const Lane& a, const Lane& b) {
  const double x = a.value.ToDouble();
  const double y = b.value.ToDouble();
  AddExactly(x * y, std::fma(x, y, -(x * y)));
  const Scalar product = Compute(BinaryOp::kMul, a.value, b.value);
  tolerance_ += WithTolerance(product, BinaryOp::kMul, a, b, {}).tolerance;
}

bool RunningSum::Repeats(const BufferStore& store) {
  if (absl::c_linear_search(stores_, &store)) return true;
  stores_.push_back(&store);
  return false;
}

Lane RunningSum::Total(DataType stored, DataType type) const {
  // Adding a zero would lose the sign of a sum that is -0.
  const double total = low_ == 0 ? high_ : high_ + low_;
  // A schedule may round to the stored type once before the sum and once after it.
  const double roundings =
      std::min(additions_, kLongestChain) * Epsilon(type) + 2 * Epsilon(stored);
  const double underflow = additions_ * LeastNormal(type) + Scalar::FromBits(stored, 1).ToDouble();
  const double tolerance = tolerance_ + roundings * magnitude_ + underflow;
  const bool order_may_overflow = magnitude_ > Scalar::Highest(type).ToDouble();
  const bool is_near_overflow =
      std::fabs(std::fabs(total) - Scalar::Highest(stored).ToDouble()) <= tolerance;
  return {Scalar::FromDouble(stored, total),
          order_may_overflow || is_near_overflow ? kUnbounded : tolerance};
}

absl::flat_hash_map<const BufferStore*, SumStore> FindSumStores(const Stmt& body) {
  SumStoreFinder finder;
  finder.Visit(body);
  return std::move(finder.found);
}

}  // namespace tenon::interpreter
