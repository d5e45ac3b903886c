#include "tenon/transforms/threads/compact_memory.h"

#include <cstddef>
#include <iterator>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/algebra.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/analysis/dependence/divergence.h"
#include "tenon/analysis/dependence/sharing.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/memory/shrinker.h"
#include "tenon/transforms/threads/kernels.h"

namespace tenon {
namespace {

// The live range of one temporary, as the loops across whose iterations no value in it is live.
// Those iterations can all use the same memory.
class LiveRange {
 public:
  // `allocated_in` counts the loops around the allocation.
  LiveRange(const Sharing& sharing, const Var& data, size_t allocated_in, bool is_used_in_while,
            Analyzer& analyzer)
      : divergence_(sharing.divergence()),
        owners_(divergence_.OwnersOf(data)),
        analyzer_(analyzer) {
    for (const Access& access : sharing.accesses()) {
      if (access.data == data) accesses_.push_back(access);
    }
    if (accesses_.empty()) return;
    std::vector<Var> common = LoopsAround(accesses_.front());
    for (const Access& access : accesses_) {
      const std::vector<Var> around = LoopsAround(access);
      common.erase(absl::c_mismatch(common, around).first, common.end());
    }
    std::vector<Var> candidates;
    bool is_cut_short = is_used_in_while;
    for (size_t i = 0; i < common.size(); ++i) {
      const bool is_same_for_all = (divergence_.Of(common[i]) & ~owners_) == 0;
      if (i < allocated_in) {
        if (is_same_for_all) fixed_.push_back(common[i]);
      } else if (divergence_.AxisOfLoop(common[i]) == 0) {
        is_cut_short |= !is_same_for_all;
        if (!is_cut_short) candidates.push_back(common[i]);
      }
    }
    const bool is_rewritten = !is_cut_short && IsWrittenAnewIn(candidates, common.size());
    for (const Var& loop : candidates) {
      if (!is_rewritten && MayFlow({fixed_, {loop}, loop})) break;
      fixed_.push_back(loop);
    }
  }

  void Plan(const Buffer& buffer, Shrinker& shrinker) {
    const Analyzer::Scope scope(analyzer_);
    for (Access& access : accesses_) {
      for (const auto& [var, range] : access.loops) {
        if (&access == accesses_.data() && IsFixed(var) && range.min)
          analyzer_.AssumeLoop(var, range);
      }
      std::erase_if(access.loops, [&](const Varying& loop) { return IsFixed(loop.var); });
      // Guards on the fixed loops are ignored: a tail's would make the size vary, not constant.
      std::erase_if(access.conditions, [&](const Expr& condition) {
        return absl::c_any_of(VarsOf(condition), [&](const Var& var) {
          return absl::c_none_of(access.loops,
                                 [&](const Varying& loop) { return loop.var == var; });
        });
      });
    }
    shrinker.Plan(buffer, accesses_, analyzer_);
  }

 private:
  bool IsFixed(const Var& loop) const { return absl::c_linear_search(fixed_, loop); }

  // Whether the second of two runs may read what the first wrote.
  bool MayFlow(const RunPair& pair) const {
    return absl::c_any_of(accesses_, [&](const Access& write) {
      return write.is_write && absl::c_any_of(accesses_, [&](const Access& read) {
               return !read.is_write && FindDependence(write, read, pair, analyzer_);
             });
    });
  }

  // Whether each iteration of the innermost common loop first writes all that it reads and that any
  // iteration writes. This allows for loops that fetch the same tile over and over.
  bool IsWrittenAnewIn(std::vector<Var> loops, size_t depth) const {
    const auto first_read =
        absl::c_find_if(accesses_, [](const Access& access) { return !access.is_write; });
    std::vector<Var> deciding;
    for (auto write = accesses_.begin(); write != accesses_.end(); ++write) {
      if (!write->is_write) continue;
      if (write > first_read || !write->buffer || !write->conditions_are_complete) return false;
      if (first_read != accesses_.end() && first_read->depth > depth && write->depth > depth &&
          first_read->loops[depth].var == write->loops[depth].var)
        return false;
      std::vector<Expr> parts = write->indices;
      absl::c_copy(write->conditions, std::back_inserter(parts));
      for (const Varying& loop : write->loops) {
        if (!loop.range.min) return false;
        parts.insert(parts.end(), {loop.range.min, loop.range.extent});
      }
      for (const Expr& part : parts) absl::c_copy(VarsOf(part), std::back_inserter(deciding));
    }
    std::erase_if(loops, [&](const Var& loop) { return !absl::c_linear_search(deciding, loop); });
    return loops.empty() || !MayFlow({fixed_, loops});
  }

  const Divergence& divergence_;
  Axes owners_;
  Analyzer& analyzer_;
  std::vector<Access> accesses_;
  std::vector<Var> fixed_;
};

void PlanAll(const Stmt& stmt, size_t depth, const Sharing& sharing, Analyzer& analyzer,
             Shrinker& shrinker) {
  for (const Stmt& child : ChildrenOf(stmt)) {
    if (const auto* allocate = child.As<Allocate>()) {
      const Var& data = allocate->buffer->data;
      const bool is_used_in_while =
          Contains<While>(stmt, [&](const While& /*node*/, const Stmt& loop) {
            return absl::c_linear_search(VarsUsedBy(loop), data);
          });
      LiveRange(sharing, data, depth, is_used_in_while, analyzer).Plan(allocate->buffer, shrinker);
    }
    PlanAll(child, depth + (child.As<For>() != nullptr), sharing, analyzer, shrinker);
  }
}

}  // namespace

absl::StatusOr<PrimFunc> CompactKernelMemory(const PrimFunc& func) {
  return MapKernels(func, [](const Stmt& kernel, Analyzer& analyzer) {
    Shrinker shrinker;
    if (Contains<Allocate>(kernel))
      PlanAll(kernel, 1, Sharing(kernel, analyzer), analyzer, shrinker);
    return shrinker.Apply(kernel);
  });
}

}  // namespace tenon
