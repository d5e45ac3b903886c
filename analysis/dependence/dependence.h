#ifndef TENON_ANALYSIS_DEPENDENCE_DEPENDENCE_H_
#define TENON_ANALYSIS_DEPENDENCE_DEPENDENCE_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/algebra.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// The one question behind reordering, races and barriers: may two runs of some code touch one
// element, and one of them write it? If not, the runs may go in any order, or at once. The answer
// goes by the real accesses, whatever the blocks declare.

// How hard to try to rule a dependence out. Each effort includes those before it.
enum class Effort : uint8_t {
  kAlgebra,      // Reasons about the indices. It is quick, and decides what is affine.
  kEnumeration,  // Works out every element that short loops touch, however they are indexed.
  kExample,      // Searches for two runs that show the dependence.
};

// Two accesses of one memory, at least one of them a write.
struct Conflict {
  Access write;
  Access other;
};

// A dependence that could not be ruled out.
struct Dependence {
  // Such as "the write of A[i] may meet another iteration's read of A[i - 1]", and the example.
  std::string Describe() const;

  Conflict conflict;
  std::string example;  // Two runs that show the dependence, if a search found them.
};

// Takes two accesses of one memory, of which one writes. `first` is in the first of `runs`.
std::optional<Dependence> FindDependence(const Access& first, const Access& second,
                                         const RunPair& runs, Analyzer& analyzer,
                                         Effort effort = Effort::kAlgebra);
// A dependence between the two accesses in any two runs, or within one.
std::optional<Dependence> FindDependence(Access first, Access second, Analyzer& analyzer);

struct DependenceOptions {
  Var only_data;  // If set, other memory is ignored.
  Effort effort = Effort::kAlgebra;
};

// A dependence between runs of a loop's body that differ in `carrier`, which is the variable of
// `loop` or of a loop inside it. A dependence with an example is preferred. `analyzer` holds what
// is known outside the loop.
//
// Requires: int64 indices, and no buffer matched outside the loop.
std::optional<Dependence> FindDependence(const Stmt& loop, const Var& carrier, Analyzer& analyzer,
                                         const DependenceOptions& options = {});
// Calls `visit` on each such dependence for as long as it returns true.
void ForEachDependence(const Stmt& loop, const Var& carrier, Analyzer& analyzer,
                       const DependenceOptions& options,
                       absl::FunctionRef<bool(const Dependence&)> visit);

}  // namespace tenon

#endif  // TENON_ANALYSIS_DEPENDENCE_DEPENDENCE_H_
