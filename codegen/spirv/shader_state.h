#ifndef TENON_CODEGEN_SPIRV_SHADER_STATE_H_
#define TENON_CODEGEN_SPIRV_SHADER_STATE_H_

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "tenon/codegen/spirv/assembler.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/span.h"

namespace tenon::spirv_backend {

// The state that the emitters of one shader share. Only the first error is kept, and the emitters
// go on after it with placeholder values.
class ShaderState {
 public:
  ShaderState(Assembler& assembler, const GpuDescription& gpu) : assembler(assembler), gpu(gpu) {}

  // Declares a feature, or fails if the device lacks it. `what` is what needs it.
  void Require(GpuFeature feature, std::string_view what);
  void Fail(std::string_view message, std::string_view hint = "");
  // Fails if `needed` is more than `limit`. `what` is a plural, such as "threads in a workgroup".
  void RequireAtMost(int64_t needed, int64_t limit, std::string_view what, std::string_view hint);

  Assembler& assembler;
  const GpuDescription& gpu;
  Span span;  // Of what is being emitted.
  absl::Status status;
  std::set<GpuFeature> features;
  std::set<std::string> named_features;  // Those with a size in their names.
};

}  // namespace tenon::spirv_backend

#endif  // TENON_CODEGEN_SPIRV_SHADER_STATE_H_
