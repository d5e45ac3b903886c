#include "tenon/python/native/dispatcher.h"

#include <cstddef>
#include <exception>
#include <utility>

#include "tenon/python/native/errors.h"
#include "tenon/python/native/executable.h"

namespace tenon::python {
namespace {

namespace nb = nanobind;

struct Dispatcher {
  nb::object executable;
  nb::object guards;  // A tuple.
};

bool Holds(nb::handle guard) {
  if (PyTuple_CheckExact(guard.ptr()) == 0) return nb::cast<bool>(guard());
  PyObject* const holder = PyTuple_GetItem(guard.ptr(), 0);
  PyObject* const name = PyTuple_GetItem(guard.ptr(), 1);
  PyObject* const value = PyTuple_GetItem(guard.ptr(), 2);
  return value == (PyDict_CheckExact(holder) != 0 ? PyDict_GetItem(holder, name)
                                                  : nb::getattr(holder, name, nb::handle()).ptr());
}

// Null if there is none that is up to date.
nb::object CurrentCode(const Dispatcher& dispatcher) {
  // A guard may run Python code, and another thread may then replace both.
  Dispatcher held = dispatcher;
  const Py_ssize_t count = held.guards.is_valid() ? PyTuple_Size(held.guards.ptr()) : 0;
  for (Py_ssize_t i = 0; i < count; ++i) {
    if (!Holds(PyTuple_GetItem(held.guards.ptr(), i))) return {};
  }
  return std::move(held.executable);
}

PyObject* Call(PyObject* self, PyObject* args, PyObject* kwargs) {
  try {
    const bool has_keywords = kwargs != nullptr && PyDict_Size(kwargs) > 0;
    const nb::object code = has_keywords || !nb::inst_ready(self)
                                ? nb::object()
                                : CurrentCode(*nb::inst_ptr<Dispatcher>(self));
    nb::object result =
        code.is_valid() && nb::inst_ptr<Executable>(code)->arity() == nb::len(args)
            ? nb::inst_ptr<Executable>(code)->Call(nb::borrow<nb::tuple>(args))
            : nb::handle(self).attr("_call_slowly")(
                  nb::handle(args), has_keywords ? nb::borrow<nb::dict>(kwargs) : nb::dict());
    return result.release().ptr();
  } catch (const std::exception&) {
    TranslateException();
    return nullptr;
  }
}

// The guards hold the globals, which hold the kernel, so the garbage collector must see them.
int Traverse(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  if (nb::inst_ready(self)) Py_VISIT(nb::inst_ptr<Dispatcher>(self)->guards.ptr());
  return 0;
}

int Clear(PyObject* self) {
  if (nb::inst_ready(self)) std::exchange(*nb::inst_ptr<Dispatcher>(self), {});
  return 0;
}

}  // namespace

void DefineDispatcher(nb::module_& module) {
  const PyType_Slot slots[] = {{Py_tp_call, reinterpret_cast<void*>(Call)},
                               {Py_tp_traverse, reinterpret_cast<void*>(Traverse)},
                               {Py_tp_clear, reinterpret_cast<void*>(Clear)},
                               {0, nullptr}};
  nb::class_<Dispatcher>(module, "Dispatcher", nb::type_slots(slots))
      .def(nb::init<>())
      .def("_install",
           [](Dispatcher& self, const Executable& executable, const nb::tuple& guards) {
             std::exchange(self, {nb::find(executable), guards});
           })
      .def("_current", [](const Dispatcher& self) {
        const nb::object code = CurrentCode(self);
        return code.is_valid() ? code : nb::none();
      });
}

}  // namespace tenon::python
