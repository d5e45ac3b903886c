#ifndef TENON_PYTHON_NATIVE_FUNCTION_H_
#define TENON_PYTHON_NATIVE_FUNCTION_H_

#include <cstddef>

#include "nanobind/nanobind.h"
#include "tenon/ir/function.h"

namespace tenon::python {

// A script's function or a model, ready to compile.
struct Function {
  PrimFunc func;
  bool is_model = false;
  size_t returned = 0;  // How many of the last parameters the caller gets back, and does not pass.
};

// Defines Function, and what makes one.
void DefineFunction(nanobind::module_& module);

}  // namespace tenon::python

#endif  // TENON_PYTHON_NATIVE_FUNCTION_H_
