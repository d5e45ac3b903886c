#ifndef TENON_PYTHON_NATIVE_COMPILER_H_
#define TENON_PYTHON_NATIVE_COMPILER_H_

#include "nanobind/nanobind.h"

namespace tenon::python {

// Defines Compiler, which holds a set of options and takes a Function to code, or to text about it.
void DefineCompiler(nanobind::module_& module);

}  // namespace tenon::python

#endif  // TENON_PYTHON_NATIVE_COMPILER_H_
