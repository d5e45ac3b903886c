#ifndef TENON_PYTHON_NATIVE_EXECUTABLE_H_
#define TENON_PYTHON_NATIVE_EXECUTABLE_H_

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "nanobind/nanobind.h"
#include "tenon/driver/arrays/callable.h"
#include "tenon/driver/arrays/saved_kernel.h"
#include "tenon/python/native/device.h"

namespace tenon::python {

// Compiled code, as Python calls it.
class Executable {
 public:
  // `device` is null for the CPU. Does not need the GIL, which all else here does.
  static absl::StatusOr<Executable> Load(SavedKernel saved, Callable::Source variants,
                                         Device* device);

  // A kernel gives the number that it returns, or None. A model gives a list of tenon.Array, which
  // are on the device if an argument is.
  nanobind::object Call(const nanobind::tuple& values) const;
  // Gives the table of a call's times. Requires: it was compiled for a profile.
  std::string Profile(const nanobind::tuple& values) const;

  const SavedKernel& saved() const { return *saved_; }
  // How many arguments a call passes.
  size_t arity() const { return saved_->prototype.func.params.size() - saved_->returned; }

 private:
  using Run = absl::FunctionRef<absl::Status(std::span<const Argument>, TenonContext*)>;

  // Has `run` do the call, without the GIL.
  nanobind::object CallThrough(const nanobind::tuple& values, Run run) const;

  std::shared_ptr<const SavedKernel> saved_;
  std::shared_ptr<const Callable> callable_;
  Device* device_ = nullptr;
};

void DefineExecutable(nanobind::module_& module);

}  // namespace tenon::python

#endif  // TENON_PYTHON_NATIVE_EXECUTABLE_H_
