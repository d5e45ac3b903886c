#ifndef TENON_PYTHON_NATIVE_BORROWED_ARRAY_H_
#define TENON_PYTHON_NATIVE_BORROWED_ARRAY_H_

#include <string_view>

#include "dlpack/dlpack.h"
#include "nanobind/nanobind.h"

namespace tenon::python {

// Someone else's array, which stays valid while this lives.
struct BorrowedArray {
  // Takes anything on the CPU that speaks DLPack, with no copy. `name` is for errors.
  static BorrowedArray Of(nanobind::handle object, std::string_view name);

  DLTensor tensor{nullptr, {kDLCPU, 0}};
  bool is_read_only = false;
  nanobind::object owner;
};

}  // namespace tenon::python

#endif  // TENON_PYTHON_NATIVE_BORROWED_ARRAY_H_
