#include "tenon/analysis/dependence/coverage.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/image.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/probes.h"
#include "tenon/ir/build.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"

namespace tenon {
namespace {

// Each costs an image and its proofs, so further ones are left out to save compile time.
constexpr size_t kMaxRecurrences = 4;

// A read that depends on data is taken to read the whole buffer.
Access Widened(Access read) {
  if (ArePure(read.indices) && absl::c_all_of(read.loops, HasPureRange)) return read;
  read.loops.clear();
  read.conditions.clear();
  read.depth = 0;
  for (size_t d = 0; d < read.indices.size(); ++d) {
    read.loops.push_back({Var("any", kInt64), {Index(0), CastTo(kInt64, read.buffer->shape[d])}});
    read.indices[d] = read.loops.back().var;
  }
  return read;
}

size_t SharedLoops(const Access& a, const Access& b) {
  size_t shared = 0;
  while (shared < std::min(a.depth, b.depth) && a.loops[shared].var == b.loops[shared].var)
    ++shared;
  return shared;
}

// What `write` has written in the earlier iterations of its loop at `depth`.
Access InEarlierIterations(Access write, size_t depth) {
  const auto [current, range] = write.loops[depth];
  const Var earlier("earlier", kInt64);
  RewriteAccess(write, [&](const Expr& expr) { return Substitute(expr, {{current, earlier}}); });
  write.loops[depth] = {earlier, {range.min, current - range.min}};
  return write;
}

// Whether the writes, which all come first, have together written what `read` reads. Loops that a
// write shares with the read are in the same iteration, and its other loops have finished.
bool AreCovering(const std::vector<Access>& writes, const Access& read, Analyzer& analyzer) {
  const Access wide = Widened(read);
  const Analyzer::Scope scope(analyzer);
  AssumeAll(wide.loops, wide.conditions, analyzer);
  for (const Access& write : writes) {
    const size_t shared = SharedLoops(write, read);
    const std::optional<Image> written =
        shared > wide.depth
            ? std::nullopt
            : ImageOf(write.indices, {write.loops.begin() + shared, write.loops.end()},
                      write.conditions, analyzer);
    if (!written) continue;
    const std::vector<Expr> open = Without(written->Holds(wide.indices), [&](const Expr& needed) {
      return IsTrue(Simplify(needed, analyzer));
    });
    if (open.empty()) return true;
    // The later writes need to cover only what this one does not.
    if (open.size() == 1) analyzer.Assume(Negated(open[0]));
  }
  return false;
}

}  // namespace

bool ReadsOnlyWhatItWrote(const Stmt& stmt, const Buffer& buffer, Analyzer& analyzer) {
  const std::vector<Access> accesses = AccessesOf(buffer, stmt);
  for (const Access& read : accesses) {
    if (read.buffer != buffer) return false;
    if (read.is_write) continue;
    std::vector<Access> before;
    std::vector<Access> recurrences;
    for (const Access& write : accesses) {
      if (!write.is_write || write.buffer != buffer || !IsExactlyKnown(write)) continue;
      if (&write < &read && write.statement != read.statement) before.push_back(write);
      for (size_t depth = 0;
           depth < SharedLoops(write, read) && recurrences.size() < kMaxRecurrences; ++depth) {
        if (Mentions(write.indices, write.loops[depth].var))
          recurrences.push_back(InEarlierIterations(write, depth));
      }
    }
    if (!AreCovering(Joined(before, recurrences), read, analyzer)) return false;
  }
  return true;
}

}  // namespace tenon
