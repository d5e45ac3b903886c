#include "tenon/ir/maths/maths.h"

#include <cmath>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "gtest/gtest.h"
#include "tenon/ir/interpreter/interpreter.h"
#include "tenon/ir/rewrite.h"
#include "tenon/tests/accuracy.h"

namespace tenon {
namespace {

absl::Status InterpretFormula(const PrimFunc& func, std::span<const Argument> arguments) {
  const auto expand = [](const Call& call, const Expr& /*expr*/) {
    return ExpandMaths(call.callee, call.args);
  };
  return Interpret(func.WithBody(RewriteEach<Call>(func.body, expand)), arguments);
}

using MathsTest = testing::TestWithParam<Intrinsic>;

TEST_P(MathsTest, IsWithinFourUlpAndRightAtSpecialValues) {
  ExpectAccurate(GetParam(), InterpretFormula);
}

INSTANTIATE_TEST_SUITE_P(Functions, MathsTest, testing::ValuesIn(MathsFunctions()),
                         [](const auto& test) { return std::string(InfoOf(test.param).name); });

TEST(MathsTest, ExactResultsAreExact) {
  for (const DataType type : {kFloat32, kFloat64}) {
    const auto at = [&](Intrinsic intrinsic, double x, double y = 0) {
      return EvaluateMaths(intrinsic, type, {{x, y}}, InterpretFormula)[0].ToDouble();
    };
    for (int base = -12; base <= 12; ++base) {
      for (int power = 0; power <= 6; ++power)
        EXPECT_EQ(at(Intrinsic::kPow, base, power), std::pow(base, power));
    }
    for (int power = 0; power <= 10; ++power) {
      EXPECT_EQ(at(Intrinsic::kExp10, power), std::pow(10, power));
      EXPECT_EQ(at(Intrinsic::kLog10, std::pow(10, power)), power);
      EXPECT_EQ(at(Intrinsic::kExp2, -power), std::ldexp(1, -power));
      EXPECT_EQ(at(Intrinsic::kLog2, std::ldexp(1, power)), power);
    }
  }
}

}  // namespace
}  // namespace tenon
