#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/driver/compile.h"
#include "tenon/tests/accuracy.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using VectorMathsTest = testing::TestWithParam<Intrinsic>;

TEST_P(VectorMathsTest, IsWithinFourUlpWithAndWithoutFusedArithmetic) {
  for (const CpuDescription& cpu : {Must(DescribeCpu()), Must(DescribeCpu("x86-64-v2"))}) {
    SCOPED_TRACE(cpu.name);
    ExpectAccurate(GetParam(), [&](const PrimFunc& func, std::span<const Argument> arguments) {
      CompileLog log;
      const Kernel kernel = Must(Compile(func, {cpu}, &log));
      EXPECT_THAT(log.schedule, testing::HasSubstr("vectorize"));
      return kernel.Run(arguments);
    });
  }
}

INSTANTIATE_TEST_SUITE_P(Functions, VectorMathsTest, testing::ValuesIn(MathsFunctions()),
                         [](const auto& test) { return std::string(InfoOf(test.param).name); });

TEST(VectorDivisionTest, IsRightWhereTheDivisorHasNoReciprocal) {
  const PrimFunc func = Func(R"(
def f(D: T.Buffer(8), A: T.Buffer((8, 64)), B: T.Buffer((8, 64))):
    for i, j in T.grid(8, 64):
        B[i, j] = A[i, j] / D[i]
)");
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  std::array<float, 8> divisors = {4, 1e-42F, -1e-40F, 3e38F, 0, -0.0F, kInfinity, NAN};
  std::array<std::array<float, 64>, 8> dividends{};
  std::array<std::array<float, 64>, 8> quotients{};
  for (int i = 0; i < 8; ++i) {
    for (int j = 0; j < 64; ++j) dividends[i][j] = j % 2 == 0 ? divisors[i] : j - 1;
  }
  int64_t shape[] = {8, 64};
  DLTensor tensors[] = {{divisors.data(), {kDLCPU, 0}, 1, kFloat32.ToDLPack(), shape},
                        {dividends.data(), {kDLCPU, 0}, 2, kFloat32.ToDLPack(), shape},
                        {quotients.data(), {kDLCPU, 0}, 2, kFloat32.ToDLPack(), shape}};
  const Argument arguments[] = {&tensors[0], &tensors[1], &tensors[2]};
  ASSERT_EQ(Must(Compile(func, {Must(DescribeCpu())})).Run(arguments), absl::OkStatus());
  for (int i = 0; i < 8; ++i) {
    for (int j = 0; j < 64; ++j)
      EXPECT_THAT(quotients[i][j], testing::NanSensitiveFloatEq(dividends[i][j] / divisors[i]))
          << i << ", " << j;
  }
}

}  // namespace
}  // namespace tenon
