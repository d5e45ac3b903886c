#include "tenon/tests/backends.h"

#include <utility>

#include "absl/status/statusor.h"
#include "gtest/gtest.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/data/resident_tensor.h"
#include "tenon/driver/verify.h"
#include "tenon/ir/gpu.h"
#include "tenon/runtime/abi.h"
#include "tenon/runtime/context.h"
#include "tenon/support/try.h"
#include "tenon/tests/support.h"
#include "tenon/tests/validation.h"

namespace tenon {

Backends::Backends() : vulkan_(Must(VulkanRunner::Open(Validated()))) {
  // Vulkan 1.1 with small limits, where narrow elements are packed into words.
  LowerOptions basic = OnVulkan();
  basic.gpu = GpuDescription{.max_invocations = 256,
                             .max_workgroup_size = {256, 256, 64},
                             .features = vulkan_->gpu().features};
  for (const GpuFeature narrow :
       {GpuFeature::kInt8, GpuFeature::kInt16, GpuFeature::kStorage8, GpuFeature::kStorage16})
    basic.gpu->features.erase(narrow);
  // So that a software device also runs the schedules for a real one.
  LowerOptions other_kind = OnVulkan();
  other_kind.gpu = vulkan_->gpu();
  other_kind.gpu->is_software = !vulkan_->gpu().is_software;
  all_ = {{"this CPU", Must(HostOptions())},
          // It has no instruction for float16, masks or rounding.
          {"x86-64", {Must(DescribeCpu("x86-64"))}},
          {"this CPU, unscheduled", {.cpu = Must(DescribeCpu()), .auto_schedule = false}},
          {"Vulkan", OnVulkan()},
          {"Vulkan, as the other kind of device", other_kind},
          {"basic Vulkan", basic}};
}

LowerOptions Backends::OnVulkan() const {
  return {.cpu = Must(DescribeCpu()), .gpu = vulkan_->gpu()};
}

absl::Status Backends::Run(const PrimFunc& func, const LowerOptions& options, CallData& call) {
  LowerOptions checking = options;
  checking.verify_each = true;
  const Kernel kernel = TENON_TRY(Compile(func, checking));
  if (!options.gpu) return kernel.Run(call.Arguments(), ContextPtr(TenonContextCreate(2)).get());
  DeviceCall on_device =
      TENON_TRY(DeviceCall::Upload(func.params, call.Arguments(), vulkan_->context()));
  TENON_TRY(vulkan_->Run(kernel, on_device.arguments()));
  return on_device.Download(OutputsOf(func));
}

std::string Backends::Outcome(const PrimFunc& func, const LowerOptions& options) {
  CallData call = Must(CallData::Prepare(func, {}, 1));
  const absl::Status status = Run(func, options, call);
  return status.ok() ? OutputText(func, call) : MessageOf(status);
}

void Backends::ExpectEverywhere(const PrimFunc& func, std::string_view expected) {
  EXPECT_EQ(Interpreted(func), expected);
  for (const auto& [name, options] : all_) EXPECT_EQ(Outcome(func, options), expected) << name;
}

void Backends::ExpectAgreement(const PrimFunc& func, CallData::Given given) {
  const CallData inputs = Must(CallData::Prepare(func, std::move(given), 1));
  const absl::StatusOr<Reference> on_cpu = Reference::Run(func, inputs);
  ASSERT_EQ(MessageOf(on_cpu), "ok");
  const Reference on_gpu = Must(Reference::Run(func, inputs, {.on_gpu = true}));
  for (const auto& [name, options] : all_) {
    CallData call = Must(inputs.Copy());
    ASSERT_EQ(MessageOf(Run(func, options, call)), "ok") << name;
    EXPECT_EQ(MessageOf((options.gpu ? on_gpu : *on_cpu).Compare(call)), "ok") << name;
  }
}

}  // namespace tenon
