#ifndef TENON_ANALYSIS_VERIFY_UNWRITTEN_READS_H_
#define TENON_ANALYSIS_VERIFY_UNWRITTEN_READS_H_

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"

namespace tenon {

// Returns the data variables of the temporaries of which some read could not be proved to come
// after a write of its element. A read that surely comes before any is an error, with values that
// show it.
//
// Requires: int64 indices, no blocks.
absl::StatusOr<absl::flat_hash_set<Var>> FindUnwrittenReads(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_ANALYSIS_VERIFY_UNWRITTEN_READS_H_
