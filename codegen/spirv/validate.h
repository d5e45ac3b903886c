#ifndef TENON_CODEGEN_SPIRV_VALIDATE_H_
#define TENON_CODEGEN_SPIRV_VALIDATE_H_

#include <cstdint>
#include <span>
#include <string>

#include "absl/status/status.h"

namespace tenon {

// Runs the SPIRV-Tools validator for Vulkan 1.`vulkan_minor`. A finding is an Internal error.
absl::Status ValidateSpirv(std::span<const uint32_t> words, int vulkan_minor);

// Requires: a valid module.
std::string DisassembleSpirv(std::span<const uint32_t> words);

}  // namespace tenon

#endif  // TENON_CODEGEN_SPIRV_VALIDATE_H_
