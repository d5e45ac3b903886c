// The extension module tenon._native. python/tenon/_native.pyi describes it.

#include <exception>
#include <string>
#include <vector>

#include "nanobind/nanobind.h"
#include "nanobind/stl/vector.h"
#include "tenon/codegen/llvm/fatal_errors.h"
#include "tenon/driver/cli/process.h"
#include "tenon/python/native/array.h"
#include "tenon/python/native/compiler.h"
#include "tenon/python/native/dispatcher.h"
#include "tenon/python/native/errors.h"
#include "tenon/python/native/executable.h"
#include "tenon/python/native/function.h"
#include "tenon/python/native/job.h"
#include "tenon/python/native/pool.h"
#include "tenon/support/lists.h"

namespace nb = nanobind;

// NOLINTNEXTLINE(performance-unnecessary-value-param): nanobind declares the parameter.
NB_MODULE(_native, module) {
  namespace python = tenon::python;
  // A program's globals often hold kernels until it exits.
  nb::set_leak_warnings(false);
  nb::register_exception_translator([](const std::exception_ptr& exception, void* /*payload*/) {
    try {
      std::rethrow_exception(exception);
    } catch (const std::exception&) {
      python::TranslateException();
    }
  });
  tenon::TreatLlvmFatalErrorsAsBrokenInvariants();
  python::MakeForksWaitForJobs();
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(python::StopJobsAtExit));

  python::DefineArray(module);
  python::DefineFunction(module);
  python::DefineExecutable(module);
  python::DefineCompiler(module);
  python::DefineDispatcher(module);
  module.def("thread_count", python::ThreadCount);
  module.def("set_thread_count", python::SetThreadCount);
  module.def("run_command", [](const std::vector<nb::bytes>& words) {
    return tenon::cli::RunAsProcess(tenon::Map(
        words, [](const nb::bytes& word) { return std::string(word.c_str(), word.size()); }));
  });
}
