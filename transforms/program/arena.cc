#include "tenon/transforms/program/arena.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/function.h"
#include "tenon/transforms/autoschedule/common/nest.h"

namespace tenon {
namespace {

struct Sharers {
  std::vector<Buffer> users;
  double guessed_bytes = 0;
};

// The smallest that is large enough, or else the largest. Of equals it takes the one that was freed
// last, which a cache may still hold.
std::vector<size_t>::iterator BestFit(std::vector<size_t>& free, const std::vector<Sharers>& slots,
                                      double bytes) {
  const auto misfit = [&](size_t slot) {
    return std::pair(slots[slot].guessed_bytes < bytes,
                     std::abs(slots[slot].guessed_bytes - bytes));
  };
  return std::min_element(free.rbegin(), free.rend(),
                          [&](size_t a, size_t b) { return misfit(a) < misfit(b); })
             .base() -
         1;
}

std::vector<Sharers> AssignSlots(const Program& program) {
  absl::flat_hash_map<Buffer, size_t> last_uses;
  for (size_t n = 0; n < program.calls.size(); ++n) {
    for (const Buffer& tensor : program.calls[n].tensors)
      last_uses[program.PlaceOf(tensor).base] = n;
  }
  for (const Param& param : program.entry.params) last_uses.erase(param.buffer);
  for (const auto& [constant, table] : program.constants) last_uses.erase(constant);

  std::vector<Sharers> slots;
  std::vector<size_t> free;
  std::vector<std::vector<size_t>> freed_after(program.calls.size());
  for (size_t n = 0; n < program.calls.size(); ++n) {
    for (const Buffer& tensor : program.calls[n].tensors) {
      const auto temporary = last_uses.extract(program.PlaceOf(tensor).base);
      if (!temporary) continue;
      const double bytes = autoschedule::GuessBytes(temporary.key());
      if (free.empty()) {
        free.push_back(slots.size());
        slots.emplace_back();
      }
      const auto best = BestFit(free, slots, bytes);
      Sharers& slot = slots[freed_after[temporary.mapped()].emplace_back(*best)];
      free.erase(best);
      slot.users.push_back(temporary.key());
      slot.guessed_bytes = std::max(slot.guessed_bytes, bytes);
    }
    absl::c_copy(freed_after[n], std::back_inserter(free));
  }
  return slots;
}

// Says of each expression whether an equal one has come before.
class ExprSet {
 public:
  bool Insert(const Expr& expr) {
    std::vector<Expr>& alike = by_hash_[StructuralHash(expr)];
    if (absl::c_any_of(alike, [&](const Expr& other) { return StructurallyEqual(other, expr); }))
      return false;
    alike.push_back(expr);
    return true;
  }

 private:
  absl::flat_hash_map<size_t, std::vector<Expr>> by_hash_;
};

}  // namespace

Arena::Arena(const Program& program) : bytes(Index(0)) {
  Analyzer analyzer(program.entry);
  ExprSet checked;
  for (const Sharers& slot : AssignSlots(program)) {
    Expr largest = Index(1);
    ExprSet measured;
    for (const Buffer& buffer : slot.users) {
      const Expr size = LengthOf(buffer) * buffer->dtype.bytes();
      if (!measured.Insert(size)) continue;
      // The length is a float, because the integer product could wrap to something small.
      Expr fits = Le(LengthOf(buffer, kFloat64), FloatConstant(kFloat64, kMaxSize));
      for (const Expr& extent : buffer->shape) fits = And(fits, Le(extent, Index(kMaxSize)));
      if (!IsTrue(fits) && checked.Insert(fits))
        definitions.emplace_back(Assert{Simplify(fits, analyzer),
                                        absl::StrCat("out of memory for '", buffer->name, "'")},
                                 buffer->span);
      largest = Max(largest, size);
    }
    slots.push_back({slot.users, bytes, largest});
    bytes = bytes + CeilDiv(largest, kArenaAlignment) * kArenaAlignment;
    if (!AsInt(bytes))
      bytes = definitions.emplace_back(LetStmt{Var("offset", kInt64), bytes}).As<LetStmt>()->var;
  }
}

}  // namespace tenon
