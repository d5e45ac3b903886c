#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/codegen/spirv/validate.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/data/npy.h"
#include "tenon/driver/lower.h"
#include "tenon/driver/read_script.h"
#include "tenon/driver/verify.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/script/parser.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/runtime/abi.h"
#include "tenon/runtime/context.h"
#include "tenon/support/files.h"
#include "tenon/tests/backends.h"
#include "tenon/tests/kernel_cases.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/schedule/schedule.h"
#include "tenon/transforms/schedule/schedule_text.h"

namespace tenon {
namespace {

void RunCompiled(const PrimFunc& func, const LowerOptions& options, CallData& call) {
  const ContextPtr context(TenonContextCreate(options.cpu.threads));
  ASSERT_EQ(MessageOf(Must(Compile(func, options)).Run(call.Arguments(), context.get())), "ok");
}

using KernelsTest = testing::TestWithParam<KernelCase>;

TEST_P(KernelsTest, EveryPassKeepsTheMeaning) {
  const PrimFunc func = ReadKernel(GetParam().kernel, GetParam().sizes);
  // Caches so small that these sizes need blocking.
  LowerOptions options{{.vector_bytes = 16, .l1_bytes = 512, .l2_bytes = 1024, .threads = 2}};
  options.after_pass = [&](std::string_view pass, const PrimFunc& result) {
    SCOPED_TRACE(pass);
    ExpectSameMeaning(func, result);
  };
  CompileLog log;
  EXPECT_EQ(MessageOf(Lower(func, options, log)), "ok");
  for (const std::string_view profile : {"portable", "nvidia"}) {
    options.gpu = BuiltInGpu(profile);
    EXPECT_EQ(MessageOf(Lower(func, options, log)), "ok");
  }
}

TEST_P(KernelsTest, EveryBackEndAgreesWithTheInterpreter) {
  const PrimFunc func = ReadKernel(GetParam().kernel, GetParam().sizes);
  Backends backends;
  backends.ExpectAgreement(func);
  // AVX-512's schedule runs anywhere, if more slowly.
  LowerOptions wide = Must(HostOptions());
  wide.cpu.vector_bytes = 64;
  wide.cpu.vector_registers = 32;
  LowerOptions portable = backends.OnVulkan();
  portable.gpu = GpuDescription();
  const CallData inputs = Must(CallData::Prepare(func, {}, 1));
  for (const LowerOptions& options : {wide, portable}) {
    const Reference reference =
        Must(Reference::Run(func, inputs, {.on_gpu = options.gpu.has_value()}));
    CallData call = Must(inputs.Copy());
    ASSERT_EQ(MessageOf(backends.Run(func, options, call)), "ok");
    EXPECT_EQ(MessageOf(reference.Compare(call)), "ok");
  }
}

TEST_P(KernelsTest, IsValidSpirvForEachVersionAtFullSize) {
  for (const int minor : {1, 2, 3}) {
    LowerOptions options{.gpu = BuiltInGpu("nvidia")};
    options.gpu->vulkan_minor = minor;
    EXPECT_EQ(MessageOf(ValidateSpirv(
                  Must(CompileToSpirv(ReadKernel(GetParam().kernel, {}), options)), minor)),
              "ok");
  }
}

TEST_P(KernelsTest, NeedsNoCheckAndItsScheduleReplays) {
  for (const Definitions& sizes : {GetParam().sizes, Definitions()}) {
    const PrimFunc func = ReadKernel(GetParam().kernel, sizes);
    for (LowerOptions options : {Must(HostOptions()), LowerOptions{.gpu = BuiltInGpu("nvidia")}}) {
      CompileLog automatic;
      const PrimFunc lowered = Must(Lower(func, options, automatic));
      ForEach<For>(lowered.body,
                   [](const For& loop) { EXPECT_FALSE(Contains<Assert>(loop.body)); });
      options.schedule = [&](Schedule& schedule) {
        return ApplyScheduleText(automatic.schedule, "automatic", schedule);
      };
      CompileLog replayed;
      EXPECT_EQ(ToScript(Must(Lower(func, options, replayed))), ToScript(lowered));
    }
  }
}

// The interpreter is too slow here, so the unscheduled code stands in for it.
TEST_P(KernelsTest, StrictFloatsAreBitForBitUnscheduledAtFullSize) {
  const bool is_cubic = GetParam().kernel.starts_with("matmul") && GetParam().sizes.contains("M");
  const PrimFunc func =
      ReadKernel(GetParam().kernel,
                 is_cubic ? Definitions{{"M", "301"}, {"N", "777"}, {"K", "515"}} : Definitions());
  LowerOptions options = Must(HostOptions());
  options.strict_fp = true;
  options.cpu.threads = 3;
  CallData scheduled = Must(CallData::Prepare(func, {}, 1));
  CallData plain = Must(scheduled.Copy());
  RunCompiled(func, options, scheduled);
  options.auto_schedule = false;
  RunCompiled(func, options, plain);
  for (const size_t output : OutputsOf(func)) {
    EXPECT_TRUE(Must(ToNpy(scheduled.tensor(output))) == Must(ToNpy(plain.tensor(output))));
  }
}

TEST(MatricesTest, NarrowProductsOfAnySizeUseTheDevicesInstructions) {
  Backends backends;
  for (const std::string kernel : {"matmul_f16", "matmul_i8"}) {
    for (const char* depth : {"128", "37"}) {
      const PrimFunc func = ReadKernel(kernel, {{"M", "33"}, {"N", "21"}, {"K", depth}});
      LowerOptions options{.gpu = BuiltInGpu("nvidia")};
      const auto code = [&] { return DisassembleSpirv(Must(CompileToSpirv(func, options))); };
      EXPECT_THAT(code(), testing::HasSubstr("OpCooperativeMatrixMulAddKHR")) << kernel << depth;
      options.gpu->matrices.clear();
      EXPECT_EQ(absl::StrContains(code(), "OpSDot"), kernel == "matmul_i8") << kernel << depth;
      backends.ExpectAgreement(func);
    }
  }
}

TEST(SubgroupsTest, ARowsReductionIsOneInstructionAndKeepsANan) {
  Backends backends;
  for (const auto& [type, update, instruction] : {std::tuple("float32", "T.max(Y[i], x)", "SMax"),
                                                  {"float32", "T.min(Y[i], x)", "SMin"},
                                                  {"float32", "Y[i] + x", "FAdd"},
                                                  {"uint32", "T.max(Y[i], x)", "UMax"},
                                                  {"int32", "T.min(Y[i], x)", "SMin"},
                                                  {"int32", "Y[i] + x", "IAdd"}}) {
    // The first row has a NaN, if it is of floats, and the second only negative numbers.
    const PrimFunc func = Func(absl::StrReplaceAll(R"(
def f(X: T.Buffer((3, 128), "TYPE"), Y: T.Buffer(3, "TYPE")):
    for i in T.thread_binding(3, "blockIdx.x"):
        for t in T.thread_binding(128, "threadIdx.x"):
            x = T.Select(i == 1, T.TYPE(0) - T.abs(X[i, t]) - T.TYPE(2),
                         T.Select(i == 0 and t == 77, T.Cast("TYPE", T.float32("nan")), X[i, t]))
            Y[i] = UPDATE)",
                                                   {{"TYPE", type}, {"UPDATE", update}}));
    EXPECT_THAT(DisassembleSpirv(Must(CompileToSpirv(func, backends.OnVulkan()))),
                testing::HasSubstr(absl::StrCat("OpGroupNonUniform", instruction)));
    backends.ExpectAgreement(func);
  }
}

TEST(ExamplesTest, TheTiledProductAgreesWithTheInterpreter) {
  const std::string text = Must(ReadFile("examples/matmul_tiled.tir", kMaxScriptBytes));
  Backends().ExpectAgreement(
      Must(ReadScript(text, "tiled", {{"M", "64"}, {"N", "128"}, {"K", "32"}})).functions[0]);
}

INSTANTIATE_TEST_SUITE_P(Suite, KernelsTest, testing::ValuesIn(KernelCases()),
                         [](const auto& test) { return test.param.kernel; });

}  // namespace
}  // namespace tenon
