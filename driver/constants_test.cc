#include "tenon/driver/constants.h"

#include <array>
#include <variant>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/driver/profile.h"
#include "tenon/driver/read_script.h"
#include "tenon/ir/semantics/argument.h"
#include "tenon/runtime/abi.h"
#include "tenon/runtime/context.h"
#include "tenon/tests/backends.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

PrimFunc Layer() {
  return Must(ReadScript(R"(
@T.prim_func
def layer(x: T.handle, W: T.Buffer((96, 40), "int32"), Bias: T.Buffer(96, "int32"), y: T.handle):
    n = T.int64()
    X = T.match_buffer(x, (n, 40), "int32")
    Y = T.match_buffer(y, (n, 96), "int32")
    Twice = T.alloc_buffer(96, "int32")
    for j in range(96):
        Twice[j] = Bias[j] + Bias[95 - j]
    for i, j in T.grid(n, 96):
        Y[i, j] = Twice[j]
        for k in range(40):
            Y[i, j] += X[i, k] * W[j, k]
)"))
      .functions[0];
}

TEST(ConstantsTest, TheKernelKeepsWhatItNeedsOfThem) {
  const PrimFunc func = Layer();
  Backends backends;
  for (const auto& [name, options] : backends.all()) {
    SCOPED_TRACE(name);
    TenonContext* context = options.gpu ? backends.vulkan().context() : nullptr;
    CallData weights = Must(CallData::Prepare(func, {}, 1));
    const std::vector<Argument> given = weights.Arguments();
    const Kernel kernel = Must(CompileWithConstants(
        func, {{"W", std::get<DLTensor*>(given[1])}, {"Bias", std::get<DLTensor*>(given[2])}},
        options, context));
    weights = Must(CallData::Prepare(func, {}, 2));
    for (int calls = 0; calls < 2; ++calls) {
      CallData call = Must(CallData::Prepare(func, {}, 1));
      const std::vector<Argument> all = call.Arguments();
      ASSERT_EQ(MessageOf(kernel.RunFromHost(std::array{all[0], all[3]}, context)), "ok");
      EXPECT_EQ(OutputText(func, call), Interpreted(func));
    }
  }
}

TEST(ConstantsTest, RefusesWhatCannotBeOne) {
  Tensor small = Must(Tensor::Zeros(kInt32, {3}));
  const auto error = [](const Constants& constants) {
    return MessageOf(CompileWithConstants(Layer(), constants, Must(HostOptions())));
  };
  EXPECT_THAT(error({{"V", small.AsDLTensor()}}), HasSubstr("'V' must name"));
  EXPECT_THAT(error({{"Y", small.AsDLTensor()}}), HasSubstr("'Y' is written"));
  EXPECT_THAT(error({{"W", nullptr}}), HasSubstr("'W' must be a tensor"));
  EXPECT_THAT(error({{"Bias", small.AsDLTensor()}}), HasSubstr("'Bias'"));
}

TEST(ConstantsTest, AProfileLeavesOutTheWorkThatWasDoneOnce) {
  const PrimFunc func = Layer();
  CallData call = Must(CallData::Prepare(func, {}, 1));
  const std::vector<Argument> all = call.Arguments();
  const ContextPtr context(TenonContextCreate(1));
  const auto profile = [&](bool is_wanted) {
    LowerOptions options = Must(HostOptions());
    options.profile = is_wanted;
    const Kernel kernel = Must(CompileWithConstants(
        func, {{"W", std::get<DLTensor*>(all[1])}, {"Bias", std::get<DLTensor*>(all[2])}},
        options));
    return ProfileCall(
        *context, [&] { return kernel.Run(std::array{all[0], all[3]}, context.get()); }, 3);
  };
  EXPECT_THAT(
      Must(profile(true)),
      testing::AllOf(testing::Not(testing::IsEmpty()),
                     testing::Each(testing::Field(&KernelTime::name, testing::EndsWith("Y")))));
  EXPECT_THAT(MessageOf(profile(false)), HasSubstr("compiled for a profile"));
}

}  // namespace
}  // namespace tenon
