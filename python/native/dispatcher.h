#ifndef TENON_PYTHON_NATIVE_DISPATCHER_H_
#define TENON_PYTHON_NATIVE_DISPATCHER_H_

#include "nanobind/nanobind.h"

namespace tenon::python {

// Defines Dispatcher, the base of tenon.Kernel, which keeps Python code out of the usual call.
//
// It holds an Executable and the guards under which that is up to date. A guard is a function that
// says so, or a tuple of an object, a name and the value that the name had: as a key if the object
// is a dict, and else as an attribute. A call that has keywords or another number of arguments, or
// finds no code or a guard that fails, goes to the subclass's `_call_slowly`.
void DefineDispatcher(nanobind::module_& module);

}  // namespace tenon::python

#endif  // TENON_PYTHON_NATIVE_DISPATCHER_H_
