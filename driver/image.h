#ifndef TENON_DRIVER_IMAGE_H_
#define TENON_DRIVER_IMAGE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/driver/kernel.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/runtime/abi.h"

namespace tenon {

// A compiled function before it is loaded. It holds no address, so any process can load it.
struct KernelImage {
  static constexpr char kEntry[] = "tenon_packed";

  std::string code;  // An archive of objects, whose kEntry is as KernelAt describes.
  std::vector<Table> constants;
};

// `func` need only have the parameters. Constants stay where they are if they have an owner, unless
// `context` has a stream; they then go to its device. `context` may be null.
absl::StatusOr<Kernel> LoadImage(const PrimFunc& func, const KernelImage& image,
                                 TenonContext* context);

// The same bytes in aligned memory of their own, which no change to a mapped file can reach.
absl::StatusOr<Table> OwnCopyOf(const Table& table);

}  // namespace tenon

#endif  // TENON_DRIVER_IMAGE_H_
