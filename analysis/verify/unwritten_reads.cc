#include "tenon/analysis/verify/unwritten_reads.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/example.h"
#include "tenon/analysis/arith/image.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/verify/in_range.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

// These bound compile time. Past them a temporary is left undecided, which only costs clearing it.
constexpr size_t kMaxPairs = 4096;
constexpr int kMaxCasesPerRead = 256;

// The conditions under which one write has written a read's element before the read.
struct Cover {
  std::vector<Expr> conditions;
  bool is_sure;  // If false, the conditions are necessary but not sufficient.
};

// Makes the accesses index their memory in one way. Returns false if that cannot be done.
bool IndexAlike(std::vector<Access>& accesses, const Buffer& owner) {
  const auto is_direct = [&](const Access& access) { return access.buffer == owner; };
  if (absl::c_all_of(accesses, is_direct)) return true;
  for (Access& access : accesses) {
    if (access.buffer ? access.buffer->dtype != owner->dtype
                      : !access.offset || access.unit != owner->dtype)
      return false;
    access.indices = {access.buffer ? OffsetOf(access.buffer, access.indices) : access.offset};
  }
  return true;
}

class TemporaryChecker {
 public:
  // `depth` counts the loops round the allocation, each iteration of which has fresh memory.
  TemporaryChecker(const Buffer& buffer, size_t depth,
                   const absl::flat_hash_map<Var, const For*>& loops, Analyzer& analyzer)
      : buffer_(buffer), depth_(depth), loops_(loops), analyzer_(analyzer) {}

  // Whether every read is proved to follow a write.
  absl::StatusOr<bool> Check(std::vector<Access> accesses) {
    const size_t writes =
        absl::c_count_if(accesses, [](const Access& access) { return access.is_write; });
    if (writes == accesses.size()) return true;
    if (writes * (accesses.size() - writes) > kMaxPairs || !IndexAlike(accesses, buffer_))
      return false;
    bool is_proved = true;
    for (size_t r = 0; r < accesses.size(); ++r) {
      if (!accesses[r].is_write) is_proved &= TENON_TRY(CheckRead(accesses, r));
    }
    return is_proved;
  }

 private:
  absl::StatusOr<bool> CheckRead(const std::vector<Access>& accesses, size_t position) {
    const Access& read = accesses[position];
    const Analyzer::Scope scope(analyzer_);
    AssumeAll(read.loops, read.conditions, analyzer_);
    // The access is checked to be inside its buffer, even if its index comes from data.
    std::vector<Expr> element = read.indices;
    for (size_t d = 0; d < element.size(); ++d) {
      if (IsPure(element[d]) && absl::c_all_of(read.loops, HasPureRange)) continue;
      if (!IsPure(element[d])) element[d] = Var("any", kInt64);
      analyzer_.Assume(
          And(Le(Index(0), element[d]),
              Lt(element[d], read.buffer == buffer_ && element.size() == buffer_->shape.size()
                                 ? buffer_->shape[d]
                                 : LengthOf(buffer_))));
    }
    std::vector<Cover> covers;
    for (size_t w = 0; w < accesses.size(); ++w) {
      if (!accesses[w].is_write) continue;
      for (Cover& cover : CoversOf(accesses[w], w < position, read, element)) {
        if (cover.is_sure && cover.conditions.empty()) return true;
        covers.push_back(std::move(cover));
      }
    }
    std::vector<Cover> sure = covers;
    std::erase_if(sure, [](const Cover& cover) { return !cover.is_sure; });
    cases_left_ = kMaxCasesPerRead;
    std::vector<Expr> assumed;
    if (!FindGap(sure, assumed, [] { return true; }) && cases_left_ > 0) return true;
    TENON_TRY(RefuseIfSurelyUnwritten(read, covers));
    return false;
  }

  // One cover for the current iteration of the loops that the accesses share, and one for the
  // earlier iterations of each of those loops.
  std::vector<Cover> CoversOf(const Access& write, bool is_earlier, const Access& read,
                              const std::vector<Expr>& element) {
    size_t shared = 0;
    while (shared < std::min(write.depth, read.depth) &&
           write.loops[shared].var == read.loops[shared].var)
      ++shared;
    std::vector<Cover> covers;
    // `first` is the write's loop that runs just up to the read's iteration, if any does.
    const auto add = [&](size_t first, bool is_earlier_iteration) {
      Access renamed = write;
      VarMap fresh;
      std::vector<Varying> own;
      for (size_t n = 0; n < write.loops.size(); ++n) {
        const auto& [var, range] = write.loops[n];
        // The threads of a workgroup advance together, so all have written before any reads.
        if (n < first && !(IsShared(buffer_) && IsBoundTo(ThreadLevel::kThread, *loops_.at(var))))
          continue;
        const Range copy{Substitute(range.min, fresh), Substitute(range.extent, fresh)};
        own.push_back({Var(var.name(), var.type()), is_earlier_iteration && n == first && copy.min
                                                        ? Range{copy.min, var - copy.min}
                                                        : copy});
        fresh[var] = own.back().var;
      }
      RewriteAccess(renamed, [&](const Expr& expr) { return Substitute(expr, fresh); });
      const bool is_known = absl::c_all_of(own, HasPureRange) && ArePure(renamed.indices);
      const std::optional<Image> image =
          is_known ? ImageOf(renamed.indices, own, renamed.conditions, analyzer_) : std::nullopt;
      Cover cover{image ? image->Holds(element) : std::vector<Expr>(),
                  image && write.conditions_are_complete};
      if (is_earlier_iteration && HasPureRange(write.loops[first]))
        cover.conditions.push_back(Lt(write.loops[first].range.min, write.loops[first].var));
      for (Expr& condition : cover.conditions) condition = Simplify(condition, analyzer_);
      std::erase_if(cover.conditions, IsTrue);
      if (absl::c_none_of(cover.conditions, IsFalse)) covers.push_back(std::move(cover));
    };
    if (is_earlier) add(shared, false);
    for (size_t n = shared;
         n-- > depth_ && (covers.empty() || !covers[0].is_sure || !covers[0].conditions.empty());)
      loops_.at(write.loops[n].var)->kind == LoopKind::kThreadBound ? covers.push_back({{}, false})
                                                                    : add(n, true);
    return covers;
  }

  // Enumerates the cases in which every cover fails, and returns whether `accept` takes one that is
  // not ruled out. `assumed` has the conditions of the current case.
  bool FindGap(std::span<const Cover> covers, std::vector<Expr>& assumed,
               absl::FunctionRef<bool()> accept) {
    if (covers.empty()) return accept();
    const Analyzer::Scope holding(analyzer_);
    for (const Expr& condition : covers[0].conditions) {
      if (--cases_left_ <= 0) return false;
      if (analyzer_.Proves(condition)) continue;
      const Binary* equal = AsBinary(condition, BinaryOp::kEq);
      // Elimination can use `<` and `>`, but not `!=`.
      for (const Expr& failure : equal != nullptr
                                     ? std::vector{Lt(equal->a, equal->b), Lt(equal->b, equal->a)}
                                     : std::vector{Negated(condition)}) {
        if (equal != nullptr && analyzer_.Proves(Negated(failure))) continue;
        const Analyzer::Scope scope(analyzer_);
        analyzer_.Assume(failure);
        assumed.push_back(failure);
        const bool is_found = FindGap(covers.subspan(1), assumed, accept);
        assumed.pop_back();
        if (is_found) return true;
      }
    }
    return false;
  }

  absl::Status RefuseIfSurelyUnwritten(const Access& read, const std::vector<Cover>& covers) {
    if (!read.conditions_are_complete || !absl::c_all_of(read.loops, HasPureRange))
      return absl::OkStatus();
    std::optional<std::string> when;
    cases_left_ = kMaxCasesPerRead;
    std::vector<Expr> assumed = read.conditions;
    if (IsUncoveredAtStart(read, covers)) {
      when = "";
    } else {
      FindGap(covers, assumed, [&] {
        when = FindIteration(read, assumed);
        return when.has_value();
      });
    }
    if (!when) return absl::OkStatus();
    return ErrorAt(read.span,
                   absl::StrCat("this reads an element of '", buffer_->name,
                                "' before anything has written it", *when),
                   "a temporary starts with no value; set it first");
  }

  // Whether the read happens in the first iteration of its loops, and no cover holds there,
  // whatever the sizes.
  bool IsUncoveredAtStart(const Access& read, const std::vector<Cover>& covers) {
    VarMap first;
    for (const auto& [var, range] : read.loops) {
      // A loop that runs only for some iterations of another may not run in the first.
      if (!first.empty() && Substitute(range.extent, first) != range.extent &&
          !analyzer_.Proves(Lt(Index(0), Substitute(range.extent, first))))
        return false;
      if (AsInt(range.extent).value_or(1) <= 0) return false;
      first[var] = Substitute(range.min, first);
    }
    const auto holds = [&](const Expr& condition) {
      return analyzer_.Proves(Substitute(condition, first));
    };
    return absl::c_all_of(read.conditions, holds) &&
           absl::c_all_of(covers, [&](const Cover& cover) {
             return absl::c_any_of(cover.conditions, [&](const Expr& condition) {
               return holds(Negated(condition));
             });
           });
  }

  // Such as " when i = 3". Null if none is found, or if it takes particular sizes.
  static std::optional<std::string> FindIteration(const Access& read,
                                                  const std::vector<Expr>& conditions) {
    std::vector<Var> vars;
    std::vector<Expr> all = conditions;
    for (const auto& [var, range] : read.loops) {
      vars.push_back(var);
      all.insert(all.end(), {range.min, range.extent});
    }
    for (const Expr& expr : all) {
      if (!absl::c_all_of(VarsOf(expr),
                          [&](const Var& var) { return absl::c_linear_search(vars, var); }))
        return std::nullopt;
    }
    Analyzer fresh;
    const Example example = FindExample(read.loops, conditions, fresh, {vars.begin(), vars.end()});
    if (example.outcome != Example::kFound) return std::nullopt;
    return When(example, {vars.begin(), vars.end()});
  }

  const Buffer& buffer_;
  size_t depth_;
  const absl::flat_hash_map<Var, const For*>& loops_;
  Analyzer& analyzer_;
  int cases_left_ = 0;
};

// Each temporary, with the number of loops round its allocation.
void FindTemporaries(const Stmt& stmt, size_t depth,
                     std::vector<std::pair<Buffer, size_t>>& found) {
  if (const auto* allocation = stmt.As<Allocate>();
      allocation != nullptr && !allocation->buffer->table)
    found.emplace_back(allocation->buffer, depth);
  for (const Stmt& child : ChildrenOf(stmt))
    FindTemporaries(child, depth + (stmt.As<For>() ? 1 : 0), found);
}

}  // namespace

absl::StatusOr<absl::flat_hash_set<Var>> FindUnwrittenReads(const PrimFunc& func) {
  std::vector<std::pair<Buffer, size_t>> temporaries;
  FindTemporaries(func.body, 0, temporaries);
  absl::flat_hash_set<Var> undecided;
  if (temporaries.empty()) return undecided;
  absl::flat_hash_map<Var, const For*> loops;
  ForEach<For>(func.body, [&](const For& loop) { loops[loop.var] = &loop; });
  absl::flat_hash_map<Var, std::vector<Access>> accesses;
  for (Access& access : FindAllAccesses(func.body))
    accesses[access.data].push_back(std::move(access));

  Analyzer analyzer(func);
  Findings errors;
  for (const auto& [buffer, depth] : temporaries) {
    const absl::StatusOr<bool> is_proved =
        TemporaryChecker(buffer, depth, loops, analyzer).Check(std::move(accesses[buffer->data]));
    errors.Add(is_proved.status());
    if (!is_proved.value_or(true)) undecided.insert(buffer->data);
  }
  TENON_TRY(errors.status());
  return undecided;
}

}  // namespace tenon
