#include "tenon/examples/minilm/machine.h"

#include <memory>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/gpu.h"
#include "tenon/runtime/abi.h"
#include "tenon/runtime/vulkan/device.h"
#include "tenon/runtime/vulkan/result.h"

namespace minilm {

absl::StatusOr<std::unique_ptr<Machine>> Machine::Open(bool on_vulkan) {
  absl::StatusOr<tenon::LowerOptions> options = tenon::HostOptions();
  if (!options.ok()) return options.status();
  auto machine = std::make_unique<Machine>();
  machine->options = *std::move(options);
  machine->context.reset(TenonContextCreate(machine->options.cpu.threads));
  if (!on_vulkan) return machine;

  tenon::vulkan::Result<tenon::vulkan::Device> device = tenon::vulkan::Device::Open();
  if (!device.ok()) return absl::UnavailableError(device.status().message);
  tenon::vulkan::Result<tenon::vulkan::Stream> stream = tenon::vulkan::Stream::Create(*device);
  if (!stream.ok()) return absl::UnavailableError(stream.status().message);
  absl::StatusOr<tenon::GpuDescription> gpu = tenon::ParseGpuProfile(device->Profile());
  if (!gpu.ok()) return gpu.status();
  machine->options.gpu = *std::move(gpu);
  machine->context->stream =
      &machine->context_stream.emplace(machine->stream.emplace(std::move(*stream)));
  return machine;
}

}  // namespace minilm
