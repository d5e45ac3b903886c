#ifndef TENON_DRIVER_AOT_EMBEDDED_H_
#define TENON_DRIVER_AOT_EMBEDDED_H_

#include <string_view>
#include <vector>

namespace tenon {

// Files that are built into the compiler, so that it works from anywhere.

// runtime/abi.h.
std::vector<std::string_view> EmbeddedAbiHeader();
// DLPack's own header.
std::vector<std::string_view> EmbeddedDlpackHeader();
// The runtime's position-independent static libraries.
std::vector<std::string_view> EmbeddedRuntimeLibraries();
std::vector<std::string_view> EmbeddedVulkanLibraries();

}  // namespace tenon

#endif  // TENON_DRIVER_AOT_EMBEDDED_H_
