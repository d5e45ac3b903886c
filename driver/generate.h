#ifndef TENON_DRIVER_GENERATE_H_
#define TENON_DRIVER_GENERATE_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/codegen/llvm/codegen.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/function.h"

namespace tenon {

// The steps of a compilation, which compile.cc and constants.cc put together.

// Refuses what this process could not run.
absl::Status CheckLoadable(const PrimFunc& func, const LowerOptions& options);

absl::StatusOr<PrimFunc> LowerFully(const PrimFunc& func, const LowerOptions& options,
                                    CompileLog& log);

// Each of `lowered` is for the CPU of the options in the same place.
absl::StatusOr<std::string> GenerateCode(const std::vector<PrimFunc>& lowered,
                                         const std::vector<LowerOptions>& variants,
                                         const std::string& symbol,
                                         const std::string& packed_symbol, LlvmOutput output,
                                         CompileLog& log);

}  // namespace tenon

#endif  // TENON_DRIVER_GENERATE_H_
