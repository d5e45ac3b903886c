#include <span>
#include <string>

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

}  // namespace
}  // namespace tenon
