#ifndef TENON_DRIVER_LINK_H_
#define TENON_DRIVER_LINK_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace tenon {

// Links a kernel's object file, the runtime and `c_libraries` with $CC, or else cc, and returns the
// shared library.
absl::StatusOr<std::string> LinkSharedLibrary(const std::string& object, bool with_vulkan,
                                              const std::vector<std::string>& c_libraries = {});

}  // namespace tenon

#endif  // TENON_DRIVER_LINK_H_
