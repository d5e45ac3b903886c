#ifndef TENON_ANALYSIS_VERIFY_BLOCK_CLAIMS_H_
#define TENON_ANALYSIS_VERIFY_BLOCK_CLAIMS_H_

#include "absl/status/status.h"
#include "tenon/ir/function.h"

namespace tenon {

// Compares what each block declares with what it does, and reports each claim that is shown false
// whatever the sizes:
//  - its T.reads and T.writes cover its accesses;
//  - each binding stays inside its axis's domain;
//  - the bindings reach all of the domain, if the block is an argument's only writer or reduces;
//  - two points that differ in a spatial axis do not touch what the other writes.
// No pass relies on a claim, so one that cannot be decided is let be.
//
// Requires: int64 indices, no matched buffers.
absl::Status CheckBlockClaims(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_ANALYSIS_VERIFY_BLOCK_CLAIMS_H_
