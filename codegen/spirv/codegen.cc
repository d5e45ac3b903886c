#include "tenon/codegen/spirv/codegen.h"

#include <string>

#include "tenon/codegen/spirv/assembler.h"
#include "tenon/codegen/spirv/emit_shader.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

struct OwnedShader {
  TenonShader abi;
  std::vector<uint32_t> words;
  spirv_backend::ShaderInterface interface;
  std::vector<TenonBinding> bindings;
  std::vector<const char*> failures;
};

// FNV-1a over bytes. Built kernels store it, so it cannot be absl::Hash.
uint64_t HashOf(const std::vector<uint32_t>& words) {
  uint64_t hash = 0xCBF29CE484222325;
  for (const std::byte byte : std::as_bytes(std::span(words)))
    hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001B3;
  return hash;
}

}  // namespace

absl::StatusOr<Shader> GenerateShader(const PrimFunc& kernel, const SpirvOptions& options) {
  spirv_backend::Assembler assembler(options.gpu.vulkan_minor);
  if (Contains<MatrixProduct>(kernel.body)) assembler.UseVulkanMemoryModel();
  const auto shader = std::make_shared<OwnedShader>();
  shader->interface = TENON_TRY(
      spirv_backend::EmitShader(kernel, "main", options.gpu, options.strict_fp, assembler));
  shader->words = assembler.Finish();
  const spirv_backend::ShaderInterface& interface = shader->interface;
  for (const auto& [name, is_written] : interface.bindings)
    shader->bindings.push_back({name.c_str(), is_written});
  for (const std::string& failure : interface.failures) shader->failures.push_back(failure.c_str());
  const auto [x, y, z] = interface.workgroup_size;
  shader->abi = {.format = TENON_SHADER_FORMAT,
                 .word_count = static_cast<uint32_t>(shader->words.size()),
                 .words = shader->words.data(),
                 .hash = HashOf(shader->words),
                 .features = interface.features.c_str(),
                 .bindings = shader->bindings.data(),
                 .failures = shader->failures.data(),
                 .binding_count = static_cast<uint32_t>(shader->bindings.size()),
                 .failure_count = static_cast<uint32_t>(shader->failures.size()),
                 .scalar_bytes = interface.scalar_bytes,
                 .scalars_are_pushed = interface.scalars_are_pushed,
                 .shared_bytes = interface.shared_bytes,
                 .workgroup_size = {x, y, z},
                 .flags = options.flags};
  return Shader(shader, &shader->abi);
}

absl::StatusOr<std::vector<uint32_t>> GenerateSpirv(std::span<const PrimFunc> kernels,
                                                    const SpirvOptions& options) {
  spirv_backend::Assembler assembler(options.gpu.vulkan_minor);
  for (const PrimFunc& kernel : kernels) {
    if (Contains<MatrixProduct>(kernel.body)) assembler.UseVulkanMemoryModel();
  }
  // A module needs an entry point.
  const PrimFunc idle{.body = Seq({})};
  for (const PrimFunc& kernel : kernels.empty() ? std::span(&idle, 1) : kernels) {
    TENON_TRY(spirv_backend::EmitShader(kernel, kernels.size() > 1 ? kernel.name : "main",
                                        options.gpu, options.strict_fp, assembler));
  }
  return assembler.Finish();
}

}  // namespace tenon
