#ifndef TENON_PYTHON_NATIVE_ARRAY_H_
#define TENON_PYTHON_NATIVE_ARRAY_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "dlpack/dlpack.h"
#include "nanobind/nanobind.h"
#include "tenon/driver/data/resident_tensor.h"
#include "tenon/python/native/borrowed_array.h"
#include "tenon/python/native/device.h"

namespace tenon::python {

// A tenon.Array: compact memory of Tenon's own, in this process or on the device.
struct Array {
  // Unwritten. `device` is null for this process. Neither this nor the next needs the GIL.
  static absl::StatusOr<Array> Like(const DLTensor& like, Device* device);
  static absl::StatusOr<Array> CopyOf(const DLTensor& host, Device* device);

  // Itself if it is in this process, and else a copy there.
  Array OnHost() const;

  std::shared_ptr<ResidentTensor> tensor;
  Device* device = nullptr;
};

// Takes a tenon.Array, wherever it is, besides what BorrowedArray::Of does.
BorrowedArray Borrow(nanobind::handle object, std::string_view name);

void DefineArray(nanobind::module_& module);

}  // namespace tenon::python

#endif  // TENON_PYTHON_NATIVE_ARRAY_H_
