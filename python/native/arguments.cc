#include "tenon/python/native/arguments.h"

#include <cstdint>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "dlpack/dlpack.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/function.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/span.h"
#include "tenon/python/native/errors.h"
#include "tenon/support/diagnostic.h"

namespace tenon::python {
namespace {

namespace nb = nanobind;

// Each of these may leave an error set.

std::optional<Scalar> IntegerOf(nb::handle value, DataType type) {
  const nb::object integer = nb::steal(PyNumber_Index(value.ptr()));
  if (!integer.is_valid()) return std::nullopt;
  const uint64_t bits = type.is_signed() ? static_cast<uint64_t>(PyLong_AsLongLong(integer.ptr()))
                                         : PyLong_AsUnsignedLongLong(integer.ptr());
  const Scalar scalar = Scalar::FromBits(type, bits);
  return scalar.bits() == bits ? std::optional(scalar) : std::nullopt;
}

std::optional<Scalar> NumberOf(nb::handle value, DataType type) {
  if (type.is_integer()) return IntegerOf(value, type);
  const double number = PyFloat_AsDouble(value.ptr());
  if (type.is_bool() && number != 0 && number != 1) return std::nullopt;
  return Scalar::FromDouble(type, number);
}

Scalar ScalarFor(const Param& param, nb::handle value) {
  const std::optional<Scalar> scalar = NumberOf(value, param.var.type());
  if (scalar && PyErr_Occurred() == nullptr) return *scalar;
  PyErr_Clear();
  const bool is_plain = nb::isinstance<nb::int_>(value) || nb::isinstance<nb::float_>(value);
  Raise(ErrorAt(
      Diagnostic::kFailedCall, param.var.span(),
      absl::StrCat("argument '", param.name(), "' must be a number that ", param.var.type().name(),
                   " holds, not ", (is_plain ? nb::repr(value) : nb::inst_name(value)).c_str())));
}

}  // namespace

Arguments::Arguments(const Prototype& prototype, const nb::tuple& values) {
  const size_t count = values.size();
  // The arguments point into the arrays, which therefore must not move.
  arrays_.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    const Param& param = prototype.func.params[i];
    const nb::handle value = PyTuple_GetItem(values.ptr(), i);
    if (!param.buffer) {
      arguments_.emplace_back(ScalarFor(param, value));
      continue;
    }
    BorrowedArray& array = arrays_.emplace_back(Borrow(value, param.name()));
    if (array.is_read_only && prototype.is_written[i])
      Raise(ErrorAt(Diagnostic::kFailedCall, param.buffer->span,
                    absl::StrCat("argument '", param.name(), "' is written, but is read-only")));
    arguments_.emplace_back(&array.tensor);
  }
}

bool Arguments::has_device_array() const {
  return absl::c_any_of(arrays_, [](const BorrowedArray& array) {
    return array.tensor.device.device_type != kDLCPU;
  });
}

nb::object NumberIn(const Array& array, DataType type) {
  const Scalar number = Scalar::Read(type, array.tensor->get()->data);
  if (type.is_bool()) return nb::cast(number.bits() != 0);
  if (type.is_float()) return nb::cast(number.ToDouble());
  return type.is_signed() ? nb::cast(number.ToInt()) : nb::cast(number.bits());
}

}  // namespace tenon::python
