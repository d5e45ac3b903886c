#include "tenon/python/native/borrowed_array.h"

#include "absl/container/flat_hash_map.h"
#include "tenon/python/native/errors.h"

namespace tenon::python {
namespace {

namespace nb = nanobind;

constexpr char kVersioned[] = "dltensor_versioned";

// What each call needs. Making it anew would take as long as the call.
struct Protocol {
  nb::handle method = PyUnicode_InternFromString("__dlpack__");
  nb::handle keywords =
      nb::make_tuple(nb::handle(PyUnicode_InternFromString("max_version"))).release();
  nb::handle version = nb::make_tuple(DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION).release();
  nb::handle requires_grad = PyUnicode_InternFromString("requires_grad");
  nb::handle is_neg = PyUnicode_InternFromString("is_neg");
  // The types are kept alive, so that no other can take an address.
  absl::flat_hash_map<PyObject*, const DLPackExchangeAPI*> tables;
};

Protocol& TheProtocol() {
  static Protocol& protocol = *new Protocol;
  return protocol;
}

// The C functions by which a library exports this type, or null. A subclass may keep its data in
// another way, so it does not inherit them.
const DLPackExchangeAPI* TableOf(nb::handle type) {
  auto& tables = TheProtocol().tables;
  if (const auto found = tables.find(type.ptr()); found != tables.end()) return found->second;
  const nb::object capsule = type.attr("__dict__").attr("get")("__dlpack_c_exchange_api__");
  const auto* table = static_cast<const DLPackExchangeAPI*>(
      PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api"));
  PyErr_Clear();
  const bool is_usable = table != nullptr && table->header.version.major == DLPACK_MAJOR_VERSION;
  return tables[type.inc_ref().ptr()] = is_usable ? table : nullptr;
}

// PyTorch's __dlpack__ is Python code, and takes several times as long as a whole call. It is left
// the arrays that it would refuse, so that it can say why.
nb::object CapsuleByTable(nb::handle object, std::string_view name) {
  const DLPackExchangeAPI* table = TableOf(object.type());
  if (table == nullptr || nb::getattr(object, TheProtocol().requires_grad, Py_False).is(Py_True))
    return {};
  // PyTorch may negate a view by a flag alone, which its DLPack leaves out.
  if (const nb::object is_neg = nb::getattr(object, TheProtocol().is_neg, nb::handle());
      is_neg.is_valid() && is_neg().is(Py_True))
    Refuse("argument '", name, "' is a negated view; pass its resolve_neg()");
  DLManagedTensorVersioned* managed = nullptr;
  if (table->managed_tensor_from_py_object_no_sync(object.ptr(), &managed) != 0) {
    PyErr_Clear();
    return {};
  }
  return nb::capsule(managed, kVersioned, [](void* pointer) noexcept {
    auto* unused = static_cast<DLManagedTensorVersioned*>(pointer);
    if (unused->deleter != nullptr) unused->deleter(unused);
  });
}

nb::object CapsuleByMethod(nb::handle object, std::string_view name) {
  const Protocol& protocol = TheProtocol();
  PyObject* const arguments[] = {object.ptr(), protocol.version.ptr()};
  PyObject* capsule =
      PyObject_VectorcallMethod(protocol.method.ptr(), arguments, 1, protocol.keywords.ptr());
  // A library from before DLPack 1.0 does not know the keyword.
  if (capsule == nullptr && PyErr_ExceptionMatches(PyExc_TypeError) != 0) {
    PyErr_Clear();
    capsule = PyObject_VectorcallMethod(protocol.method.ptr(), arguments, 1, nullptr);
  }
  if (capsule != nullptr) return nb::steal(capsule);
  if (PyErr_ExceptionMatches(PyExc_Exception) == 0) throw nb::python_error();
  const nb::python_error error;
  if (!nb::hasattr(object, protocol.method))
    Refuse("argument '", name, "' must be an array, not ", nb::inst_name(object).c_str());
  const nb::object dtype = nb::getattr(object, "dtype", nb::str("unknown"));
  Refuse("argument '", name, "', of dtype ", nb::str(dtype).c_str(),
         ", cannot be shared: ", nb::str(error.value()).c_str());
}

}  // namespace

BorrowedArray BorrowedArray::Of(nb::handle object, std::string_view name) {
  // The capsule is not consumed, so that its own destructor gives the array back.
  BorrowedArray array{.owner = CapsuleByTable(object, name)};
  if (!array.owner.is_valid()) array.owner = CapsuleByMethod(object, name);
  PyObject* const capsule = array.owner.ptr();
  if (const auto* managed =
          static_cast<const DLManagedTensorVersioned*>(PyCapsule_GetPointer(capsule, kVersioned))) {
    if (managed->version.major != DLPACK_MAJOR_VERSION)
      Refuse("argument '", name, "' speaks DLPack ", managed->version.major, ", but Tenon speaks ",
             DLPACK_MAJOR_VERSION);
    array.tensor = managed->dl_tensor;
    // What is written to a copy would be lost.
    array.is_read_only =
        (managed->flags & (DLPACK_FLAG_BITMASK_READ_ONLY | DLPACK_FLAG_BITMASK_IS_COPIED)) != 0;
  } else {
    PyErr_Clear();
    if (PyCapsule_IsValid(capsule, "dltensor") == 0)
      Refuse("argument '", name, "': its __dlpack__ gives no DLPack capsule");
    array.tensor =
        static_cast<const DLManagedTensor*>(PyCapsule_GetPointer(capsule, "dltensor"))->dl_tensor;
  }
  DLDevice& device = array.tensor.device;
  // Pinned memory is the CPU's too.
  if (device.device_type == kDLCUDAHost || device.device_type == kDLROCMHost) device = {kDLCPU, 0};
  if (device.device_type != kDLCPU)
    Refuse("argument '", name, "' must be on the CPU, but is on a device of DLPack's type ",
           device.device_type);
  return array;
}

}  // namespace tenon::python
