#ifndef TENON_DRIVER_LINK_H_
#define TENON_DRIVER_LINK_H_

#include <string>

#include "absl/status/statusor.h"

namespace tenon {

// Links a kernel's object file and the runtime with $CC, or else cc, and returns the shared
// library.
absl::StatusOr<std::string> LinkSharedLibrary(const std::string& object, bool with_vulkan);

}  // namespace tenon

#endif  // TENON_DRIVER_LINK_H_
