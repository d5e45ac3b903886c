#ifndef TENON_TRANSFORMS_PROGRAM_TESTING_H_
#define TENON_TRANSFORMS_PROGRAM_TESTING_H_

#include <string>
#include <string_view>

#include "tenon/ir/program.h"
#include "tenon/transforms/program/partition.h"

namespace tenon {

// Partitions a `def`. Those of its float32 arguments whose names start with 'W' become weights.
Program ProgramOf(std::string_view text, const PartitionOptions& options = {});

// The stages of each call, with its kernel's number, as in "0: A, B | 1: C". A constant call has a
// '*'.
std::string CallsOf(const Program& program);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_PROGRAM_TESTING_H_
