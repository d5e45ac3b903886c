#include "tenon/codegen/spirv/validate.h"

#include <algorithm>

#include "spirv-tools/libspirv.hpp"

namespace tenon {

absl::Status ValidateSpirv(std::span<const uint32_t> words, int vulkan_minor) {
  constexpr spv_target_env kEnvironments[] = {SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_2,
                                              SPV_ENV_VULKAN_1_3};
  spvtools::SpirvTools tools(kEnvironments[std::clamp(vulkan_minor, 1, 3) - 1]);
  std::string findings;
  tools.SetMessageConsumer([&](spv_message_level_t /*level*/, const char* /*source*/,
                               const spv_position_t& /*position*/,
                               const char* message) { findings += message; });
  return tools.Validate(words.data(), words.size())
             ? absl::OkStatus()
             : BrokenInvariant("invalid SPIR-V: " + findings);
}

std::string DisassembleSpirv(std::span<const uint32_t> words) {
  std::string text;
  spvtools::SpirvTools(SPV_ENV_VULKAN_1_3)
      .Disassemble(words.data(), words.size(), &text,
                   SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES);
  return text;
}

}  // namespace tenon
