#ifndef TENON_DRIVER_AOT_LINK_H_
#define TENON_DRIVER_AOT_LINK_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"

namespace tenon {

// Links the object files of `func`, the runtime and `c_libraries` with $CC, or else cc, and returns
// the shared library.
absl::StatusOr<std::string> LinkSharedLibrary(const PrimFunc& func,
                                              std::vector<std::string> objects, bool with_vulkan,
                                              const std::vector<std::string>& c_libraries = {});

}  // namespace tenon

#endif  // TENON_DRIVER_AOT_LINK_H_
