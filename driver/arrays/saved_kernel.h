#ifndef TENON_DRIVER_ARRAYS_SAVED_KERNEL_H_
#define TENON_DRIVER_ARRAYS_SAVED_KERNEL_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "tenon/driver/arrays/prototype.h"
#include "tenon/driver/image.h"
#include "tenon/ir/target.h"

namespace tenon {

// All that a later process needs to call a compiled function. docs/python.md has the format.
struct SavedKernel {
  Prototype prototype;
  KernelImage image;
  CpuDescription cpu;  // Only its name and its features are kept.
  bool is_for_vulkan = false;
  bool is_model = false;
  size_t returned = 0;  // How many of the last parameters the caller gets back, and does not pass.
};

std::string ToBytes(const SavedKernel& kernel);

// Refuses what is damaged, of a later format, or for a CPU whose code cannot run here. `name` is
// what errors call the file. The result does not refer to `bytes`.
absl::StatusOr<SavedKernel> ParseSavedKernel(std::string_view bytes, const std::string& name);

}  // namespace tenon

#endif  // TENON_DRIVER_ARRAYS_SAVED_KERNEL_H_
