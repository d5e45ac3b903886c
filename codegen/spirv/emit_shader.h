#ifndef TENON_CODEGEN_SPIRV_EMIT_SHADER_H_
#define TENON_CODEGEN_SPIRV_EMIT_SHADER_H_

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/codegen/spirv/assembler.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"

namespace tenon::spirv_backend {

// What a TenonShader says, but for the module.
struct ShaderInterface {
  std::vector<std::pair<std::string, bool>> bindings;  // A name, and whether it is written.
  std::vector<std::string> failures;
  std::string features;
  uint32_t scalar_bytes = 0;
  bool scalars_are_pushed = true;
  uint32_t shared_bytes = 0;
  std::array<uint32_t, 3> workgroup_size = {1, 1, 1};
};

// Adds a kernel to the module as the entry point `name`.
absl::StatusOr<ShaderInterface> EmitShader(const PrimFunc& kernel, std::string_view name,
                                           const GpuDescription& gpu, bool strict_fp,
                                           Assembler& assembler);

}  // namespace tenon::spirv_backend

#endif  // TENON_CODEGEN_SPIRV_EMIT_SHADER_H_
