#ifndef TENON_PYTHON_NATIVE_ARGUMENTS_H_
#define TENON_PYTHON_NATIVE_ARGUMENTS_H_

#include <cstddef>
#include <span>

#include "absl/container/inlined_vector.h"
#include "nanobind/nanobind.h"
#include "tenon/driver/arrays/prototype.h"
#include "tenon/ir/semantics/argument.h"
#include "tenon/python/native/array.h"
#include "tenon/python/native/borrowed_array.h"

namespace tenon::python {

// Python's values as the arguments of one call. Making and destroying it needs the GIL.
class Arguments {
 public:
  // `values` are for the first parameters. Raises if one is of the wrong kind, a number does not
  // fit, or a read-only array would be written.
  Arguments(const Prototype& prototype, const nanobind::tuple& values);
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;

  // `array` must outlive this.
  void Add(const Array& array) { arguments_.emplace_back(array.tensor->get()); }

  std::span<const Argument> get() const { return arguments_; }
  bool has_device_array() const;

 private:
  // A call with no more than this many allocates nothing.
  static constexpr size_t kFew = 8;

  absl::InlinedVector<BorrowedArray, kFew> arrays_;
  absl::InlinedVector<Argument, kFew> arguments_;
};

// The one element of an array in this process.
nanobind::object NumberIn(const Array& array, DataType type);

}  // namespace tenon::python

#endif  // TENON_PYTHON_NATIVE_ARGUMENTS_H_
