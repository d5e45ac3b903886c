#include "tenon/python/native/executable.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "dlpack/dlpack.h"
#include "nanobind/stl/string.h"
#include "nanobind/stl/vector.h"
#include "tenon/driver/image.h"
#include "tenon/driver/profile.h"
#include "tenon/python/native/arguments.h"
#include "tenon/python/native/array.h"
#include "tenon/python/native/errors.h"
#include "tenon/python/native/gil.h"
#include "tenon/python/native/job.h"
#include "tenon/python/native/pool.h"
#include "tenon/support/check.h"
#include "tenon/support/files.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon::python {
namespace {

namespace nb = nanobind;

constexpr int kProfiledCalls = 9;

// Makes the arrays for the parameters that `arguments` leaves, and adds them to it.
absl::StatusOr<std::vector<Array>> AddResults(const Prototype& prototype, Arguments& arguments,
                                              Device* device) {
  std::vector<Array> results;
  for (std::vector<int64_t>& shape : TENON_TRY(prototype.ShapesAfter(arguments.get()))) {
    const DLTensor like{
        .device = {kDLCPU, 0},
        .ndim = static_cast<int32_t>(shape.size()),
        .dtype = prototype.func.params[arguments.get().size()].buffer->dtype.ToDLPack(),
        .shape = shape.data()};
    arguments.Add(results.emplace_back(TENON_TRY(Array::Like(like, device))));
  }
  return results;
}

std::vector<std::string> NamesOf(std::span<const Param> params) {
  return Map(params, [](const Param& param) { return param.name(); });
}

void Save(const Executable& executable, const nb::bytes& path) {
  std::vector<OutputFile> files = {{{path.c_str(), path.size()}}};
  OrRaise(WithoutGil([&] {
    files[0].bytes = ToBytes(executable.saved());
    return WriteFiles(files);
  }));
}

Executable LoadFile(const nb::bytes& path_bytes) {
  const std::string path(path_bytes.c_str(), path_bytes.size());
  const SavedKernel saved =
      OrRaise(InJob([path](const IsCancelled&) -> absl::StatusOr<SavedKernel> {
        const MappedFile file = TENON_TRY(MapFile(path));
        return ParseSavedKernel(file.bytes, path);
      }));
  Device* const device = saved.is_for_vulkan ? OrRaise(Device::Get()) : nullptr;
  return OrRaise(
      InJob([saved, device](const IsCancelled&) { return Executable::Load(saved, {}, device); }));
}

}  // namespace

absl::StatusOr<Executable> Executable::Load(SavedKernel saved, Callable::Source variants,
                                            Device* device) {
  Executable executable;
  executable.device_ = device;
  const auto load = [&](TenonContext* context) -> absl::Status {
    Kernel kernel = TENON_TRY(LoadImage(saved.prototype.func, saved.image, context));
    auto callable = std::make_unique<Callable>(saved.prototype, std::move(kernel), variants);
    executable.callable_ =
        device != nullptr ? device->Share(std::move(callable)) : std::move(callable);
    return absl::OkStatus();
  };
  TENON_TRY(device != nullptr ? device->Use(load) : load(nullptr));
  executable.saved_ = std::make_shared<SavedKernel>(std::move(saved));
  return executable;
}

nb::object Executable::CallThrough(const nb::tuple& values, Run run) const {
  const Prototype& prototype = saved_->prototype;
  const std::vector<Param>& params = prototype.func.params;
  TENON_CHECK(values.size() == arity());
  Arguments arguments(prototype, values);
  const bool stays_on_device = arguments.has_device_array();
  if (stays_on_device && device_ == nullptr)
    Refuse("an argument is on Vulkan, but this was compiled for the CPU");

  PoolContext pool;
  std::vector<Array> results;
  OrRaise(WithoutGil([&]() -> absl::Status {
    if (saved_->returned > 0) results = TENON_TRY(AddResults(prototype, arguments, device_));
    if (device_ == nullptr) return run(arguments.get(), pool.get());
    return device_->Use([&](TenonContext* context) { return run(arguments.get(), context); });
  }));
  if (saved_->is_model) return nb::cast(stays_on_device ? results : Map(results, &Array::OnHost));
  return results.empty() ? nb::none() : NumberIn(results[0].OnHost(), params.back().buffer->dtype);
}

nb::object Executable::Call(const nb::tuple& values) const {
  return CallThrough(values, [&](std::span<const Argument> arguments, TenonContext* context) {
    return callable_->Run(arguments, context);
  });
}

std::string Executable::Profile(const nb::tuple& values) const {
  std::string table;
  CallThrough(values, [&](std::span<const Argument> arguments, TenonContext* context) {
    const auto call = [&] { return callable_->Run(arguments, context); };
    const absl::StatusOr<std::vector<KernelTime>> times =
        ProfileCall(*context, call, kProfiledCalls);
    if (times.ok()) table = FormatProfile(*times);
    return times.status();
  });
  return table;
}

void DefineExecutable(nb::module_& module) {
  nb::class_<Executable>(module, "Executable")
      .def_static("load", LoadFile)
      .def("save", Save)
      .def("call", &Executable::Call)
      .def("profile", &Executable::Profile)
      .def_prop_ro("is_model", [](const Executable& self) { return self.saved().is_model; })
      .def_prop_ro("parameters",
                   [](const Executable& self) {
                     const std::span params(self.saved().prototype.func.params);
                     return NamesOf(params.first(self.arity()));
                   })
      .def("writes",
           [](const Executable& self, size_t position) -> bool {
             return self.saved().prototype.is_written.at(position);
           })
      .def_prop_ro("results", [](const Executable& self) {
        return NamesOf(std::span(self.saved().prototype.func.params).last(self.saved().returned));
      });
}

}  // namespace tenon::python
