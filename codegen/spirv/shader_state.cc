#include "tenon/codegen/spirv/shader_state.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "spirv/unified1/spirv.hpp11"

namespace tenon::spirv_backend {

void ShaderState::Require(GpuFeature feature, std::string_view what) {
  if (!features.insert(feature).second) return;
  if (!gpu.Has(feature)) {
    const auto print = [](std::string* out, GpuFeature present) { out->append(NameOf(present)); };
    Fail(absl::StrCat(what, " needs the Vulkan feature ", NameOf(feature), ", which '", gpu.name,
                      "' lacks"),
         absl::StrCat("it has ", gpu.features.empty() ? "no optional features"
                                                      : absl::StrJoin(gpu.features, ", ", print)));
  }
  switch (feature) {
    case GpuFeature::kInt8:
      return assembler.Declare(spv::Capability::Int8);
    case GpuFeature::kInt16:
      return assembler.Declare(spv::Capability::Int16);
    case GpuFeature::kInt64:
      return assembler.Declare(spv::Capability::Int64);
    case GpuFeature::kFloat64:
      return assembler.Declare(spv::Capability::Float64);
    case GpuFeature::kStorage8:
      assembler.DeclareExtension("SPV_KHR_8bit_storage", 5);
      return assembler.Declare(spv::Capability::StorageBuffer8BitAccess);
    case GpuFeature::kStorage16:
      return assembler.Declare(spv::Capability::StorageBuffer16BitAccess);
    case GpuFeature::kBufferInt64Atomics:
    case GpuFeature::kSharedInt64Atomics:
      return assembler.Declare(spv::Capability::Int64Atomics);
    case GpuFeature::kSubgroupArithmetic:
      return assembler.Declare(spv::Capability::GroupNonUniformArithmetic);

    case GpuFeature::kSubgroupShuffle:
      return assembler.Declare(spv::Capability::GroupNonUniformShuffle);
    case GpuFeature::kDotProduct:
      assembler.DeclareExtension("SPV_KHR_integer_dot_product", 6);
      assembler.Declare(spv::Capability::DotProduct);
      return assembler.Declare(spv::Capability::DotProductInput4x8BitPacked);
    case GpuFeature::kPreserveFloat32:
    case GpuFeature::kPreserveFloat64:
      assembler.DeclareExtension("SPV_KHR_float_controls", 4);
      assembler.Declare(spv::Capability::SignedZeroInfNanPreserve);
      return assembler.SetMode(spv::ExecutionMode::SignedZeroInfNanPreserve,
                               feature == GpuFeature::kPreserveFloat32 ? 32 : 64);
    case GpuFeature::kRoundFloat32:
    case GpuFeature::kRoundFloat64:
      assembler.DeclareExtension("SPV_KHR_float_controls", 4);
      assembler.Declare(spv::Capability::RoundingModeRTE);
      return assembler.SetMode(spv::ExecutionMode::RoundingModeRTE,
                               feature == GpuFeature::kRoundFloat32 ? 32 : 64);
  }
}

void ShaderState::Fail(std::string_view message, std::string_view hint) {
  if (status.ok()) status = ErrorAt(span, message, hint);
}

void ShaderState::RequireAtMost(int64_t needed, int64_t limit, std::string_view what,
                                std::string_view hint) {
  if (needed > limit)
    Fail(absl::StrCat("this kernel needs ", needed, " ", what, ", but '", gpu.name, "' allows ",
                      limit),
         hint);
}

}  // namespace tenon::spirv_backend
