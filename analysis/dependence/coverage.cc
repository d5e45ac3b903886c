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
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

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

// Whether `write` has written all that `read` reads, within one iteration of their common loops.
// The write comes first, so its other loops have finished by then.
bool Covers(const Access& write, const Access& read, Analyzer& analyzer) {
  size_t shared = 0;
  while (shared < std::min(write.depth, read.depth) &&
         write.loops[shared].var == read.loops[shared].var)
    ++shared;
  const Access wide = Widened(read);
  if (shared > wide.depth) return false;
  const Analyzer::Scope scope(analyzer);
  AssumeAll(wide.loops, wide.conditions, analyzer);
  const std::optional<Image> written = ImageOf(
      write.indices, {write.loops.begin() + shared, write.loops.end()}, write.conditions, analyzer);
  return written && absl::c_all_of(written->Holds(wide.indices), [&](const Expr& needed) {
           return IsTrue(Simplify(needed, analyzer));
         });
}

}  // namespace

bool ReadsOnlyWhatItWrote(const Stmt& stmt, const Buffer& buffer, Analyzer& analyzer) {
  std::vector<Access> writes;
  for (const Access& access : AccessesOf(buffer, stmt)) {
    if (access.buffer != buffer) return false;
    const auto covers = [&](const Access& write) {
      return write.statement != access.statement && Covers(write, access, analyzer);
    };
    if (!access.is_write && absl::c_none_of(writes, covers)) return false;
    if (access.is_write && IsExactlyKnown(access)) writes.push_back(access);
  }
  return true;
}

}  // namespace tenon
