#ifndef TENON_CODEGEN_SPIRV_CODEGEN_H_
#define TENON_CODEGEN_SPIRV_CODEGEN_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"
#include "tenon/runtime/abi.h"

namespace tenon {

struct SpirvOptions {
  GpuDescription gpu;
  bool strict_fp = false;
  uint32_t flags = 0;  // For the TenonShader.
};

// A shader as the runtime takes it, together with all that it points to.
using Shader = std::shared_ptr<const TenonShader>;

// Generates one compute shader. The same input gives the same words.
//
// `kernel` has a buffer parameter for each binding, and scalar ones. Its body is
// loops bound to blockIdx, round loops of constant extent bound to threadIdx, round
// what each thread does, with no blocks. Dispatch a workgroup for each iteration of the
// former. Barriers are those that the kernel has: `tenon lower` places them.
absl::StatusOr<Shader> GenerateShader(const PrimFunc& kernel, const SpirvOptions& options);

// One module with an entry point for each kernel: "main" if there is just one, and else its name.
absl::StatusOr<std::vector<uint32_t>> GenerateSpirv(std::span<const PrimFunc> kernels,
                                                    const SpirvOptions& options);

}  // namespace tenon

#endif  // TENON_CODEGEN_SPIRV_CODEGEN_H_
