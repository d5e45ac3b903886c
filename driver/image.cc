#include "tenon/driver/image.h"

#include <cstdint>
#include <memory>

#include "dlpack/dlpack.h"
#include "tenon/codegen/llvm/jit.h"
#include "tenon/driver/data/resident_tensor.h"
#include "tenon/ir/data_type.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

// Points to the copy's memory, or is its Vulkan buffer.
absl::StatusOr<std::shared_ptr<const void>> Copy(const Table& table, TenonContext* context) {
  int64_t bytes = table.bytes().size();
  const DLTensor host{
      const_cast<char*>(table.bytes().data()), {kDLCPU, 0}, 1, kUInt8.ToDLPack(), &bytes};
  const std::shared_ptr<ResidentTensor> copy =
      TENON_TRY(ResidentTensor::CopyOf(&host, "constant", context));
  return std::shared_ptr<const void>(copy, copy->get()->data);
}

}  // namespace

absl::StatusOr<Kernel> LoadImage(const PrimFunc& func, const KernelImage& image,
                                 TenonContext* context) {
  const bool uploads = context != nullptr && context->stream != nullptr;
  std::vector<std::shared_ptr<const void>> constants;
  constants.reserve(image.constants.size());
  for (const Table& table : image.constants) {
    constants.push_back(uploads || !table.owner()
                            ? TENON_TRY(Copy(table, context))
                            : std::shared_ptr<const void>(table.owner(), table.bytes().data()));
  }
  return KernelAt(func, TENON_TRY(LoadObject(image.code, KernelImage::kEntry)), constants);
}

absl::StatusOr<Table> OwnCopyOf(const Table& table) {
  const std::shared_ptr<const void> copy = TENON_TRY(Copy(table, nullptr));
  return Table(copy, {static_cast<const char*>(copy.get()), table.bytes().size()});
}

}  // namespace tenon
