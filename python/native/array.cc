#include "tenon/python/native/array.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "nanobind/ndarray.h"
#include "nanobind/stl/string.h"
#include "nanobind/stl/string_view.h"
#include "nanobind/stl/vector.h"
#include "tenon/driver/arrays/strided.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/python/native/errors.h"
#include "tenon/python/native/gil.h"
#include "tenon/support/try.h"

namespace tenon::python {
namespace {

namespace nb = nanobind;

// `array` as a framework's own kind, with no copy. Requires: it is in this process.
template <class Framework>
nb::object Export(const Array& array) {
  const DLTensor& tensor = *array.tensor->get();
  const std::vector<size_t> shape(tensor.shape, tensor.shape + tensor.ndim);
  return nb::ndarray<Framework>(tensor.data, shape.size(), shape.data(), nb::cast(Array(array)),
                                nullptr, {tensor.dtype.code, tensor.dtype.bits, tensor.dtype.lanes},
                                kDLCPU)
      .cast();
}

nb::object ToNumpy(const Array& array) {
  if (array.tensor->get()->dtype.code == kDLBfloat) Refuse("NumPy has no bfloat16");
  return Export<nb::numpy>(array.OnHost());
}

nb::tuple ShapeOf(const Array& array) {
  const DLTensor& tensor = *array.tensor->get();
  return nb::tuple(nb::cast(std::vector<int64_t>(tensor.shape, tensor.shape + tensor.ndim)));
}

Array CopyArray(nb::handle object, std::string_view name, bool to_device) {
  Device* const device = to_device ? OrRaise(Device::Get()) : nullptr;
  const nb::object host = nb::isinstance<Array>(object)
                              ? nb::cast(nb::cast<const Array&>(object).OnHost())
                              : nb::borrow(object);
  const BorrowedArray array = Borrow(host, name);
  return OrRaise(WithoutGil([&] { return Array::CopyOf(array.tensor, device); }));
}

const char* DeviceNameOf(const Array& array) { return array.device != nullptr ? "vulkan" : "cpu"; }

}  // namespace

absl::StatusOr<Array> Array::Like(const DLTensor& like, Device* device) {
  if (device == nullptr) return Array{TENON_TRY(ResidentTensor::Like(like, nullptr))};
  Array array{nullptr, device};
  TENON_TRY(device->Use([&](TenonContext* context) -> absl::Status {
    array.tensor = device->Share(TENON_TRY(ResidentTensor::Like(like, context)));
    return absl::OkStatus();
  }));
  return array;
}

absl::StatusOr<Array> Array::CopyOf(const DLTensor& host, Device* device) {
  Array compact;
  if (device == nullptr || !IsCompact(host)) compact.tensor = TENON_TRY(CompactCopyOf(host));
  if (device == nullptr) return compact;
  DLTensor source = compact.tensor ? *compact.tensor->get() : host;
  source.strides = nullptr;
  Array array{nullptr, device};
  TENON_TRY(device->Use([&](TenonContext* context) -> absl::Status {
    array.tensor = device->Share(TENON_TRY(ResidentTensor::CopyOf(&source, "array", context)));
    return absl::OkStatus();
  }));
  return array;
}

Array Array::OnHost() const {
  if (device == nullptr) return *this;
  Array host = OrRaise(Like(*tensor->get(), nullptr));
  OrRaise(WithoutGil([&] {
    return device->Use([&](TenonContext*) { return tensor->Download(*host.tensor->get()); });
  }));
  return host;
}

BorrowedArray Borrow(nb::handle object, std::string_view name) {
  static const nb::handle own_type = nb::type<Array>();
  if (!object.type().is(own_type)) return BorrowedArray::Of(object, name);
  return {*nb::cast<const Array&>(object).tensor->get(), false, nb::borrow(object)};
}

void DefineArray(nb::module_& module) {
  nb::class_<Array> type(module, "Array", "Memory of Tenon's own, on the CPU or on Vulkan.",
                         nb::is_final());
  type.attr("__module__") = "tenon";
  type.def_prop_ro("shape", ShapeOf)
      .def_prop_ro("dtype", [](const Array& self) { return NameOfType(self.tensor->get()->dtype); })
      .def_prop_ro("device", DeviceNameOf)
      .def("on_cpu", &Array::OnHost, "The array itself if it is on the CPU, and else a copy there.")
      .def("numpy", ToNumpy, "The same as a NumPy array.")
      .def("tobytes",
           [](const Array& self) {
             const Array host = self.OnHost();
             const std::string_view bytes = OrRaise(BytesOf(host.tensor->get(), "self"));
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("__array__",
           [](const Array& self, const nb::args& args, const nb::kwargs& kwargs) {
             return nb::module_::import_("numpy").attr("asarray")(ToNumpy(self), *args, **kwargs);
           })
      .def("__dlpack__",
           [](const Array& self, const nb::kwargs& kwargs) {
             if (self.device != nullptr)
               Refuse("an array on Vulkan cannot be shared; copy it with on_cpu() or numpy()");
             return Export<nb::array_api>(self).attr("__dlpack__")(**kwargs);
           })
      .def("__dlpack_device__",
           [](const Array& self) {
             return nb::make_tuple(static_cast<int>(self.tensor->get()->device.device_type), 0);
           })
      .def("__repr__", [](const Array& self) {
        return absl::StrCat("tenon.Array(shape=", nb::str(ShapeOf(self)).c_str(),
                            ", dtype=", NameOfType(self.tensor->get()->dtype),
                            ", device=", DeviceNameOf(self), ")");
      });
  module.def("copy_array", CopyArray, nb::arg().none(), nb::arg(), nb::arg());
}

}  // namespace tenon::python
