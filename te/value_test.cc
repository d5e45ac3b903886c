#include "tenon/te/value.h"

#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/script/printer.h"
#include "tenon/tests/support.h"

namespace tenon::te {
namespace {

std::string Text(const Value& value) {
  return value.status().ok() ? absl::StrCat(value.dtype().name(), " ", ToScript(value.expr()))
                             : MessageOf(value.status());
}

DataType TypeOfSum(DataType a, DataType b) {
  return (Parameter("a", a) + Parameter("b", b)).dtype();
}

TEST(ValueTest, ANumberTakesTheTypeOfWhatItMeets) {
  EXPECT_EQ(Text(Parameter("x", kFloat16) * 2), "float16 x * T.float16(2.0)");
  EXPECT_EQ(Text(1 + Parameter("x", kInt8)), "int8 T.int8(1) + x");
  EXPECT_EQ(Text(Parameter("x", kFloat64) + 0.1), "float64 x + T.float64(0.1)");
  EXPECT_EQ((Parameter("x", kInt32) * 0.5).dtype(), kFloat32);
  EXPECT_EQ((Value(3) * 4 + Parameter("x", kUInt8)).dtype(), kUInt8);
  EXPECT_EQ(Select(Parameter("c", kBool), 1, 0).dtype(), kInt32);
  EXPECT_EQ(Text(Value(int64_t{1} << 40) >> 2), "int64 T.int64(274877906944)");
  EXPECT_EQ(Text(Parameter("x", kFloat64) * Sqrt(2)), "float64 x * T.float64(1.4142135623730951)");
  EXPECT_EQ(Text(Parameter("x", kUInt64) * UINT64_MAX),
            "uint64 x * T.uint64(18446744073709551615)");
}

TEST(ValueTest, TwoTypesMeetInOneThatHoldsBoth) {
  EXPECT_EQ(TypeOfSum(kInt8, kInt32), kInt32);
  EXPECT_EQ(TypeOfSum(kUInt8, kInt8), kInt16);
  EXPECT_EQ(TypeOfSum(kUInt8, kInt32), kInt32);
  EXPECT_EQ(TypeOfSum(kInt64, kFloat16), kFloat16);
  EXPECT_EQ(TypeOfSum(kBFloat16, kFloat16), kFloat32);
  EXPECT_EQ(TypeOfSum(kBool, kUInt16), kUInt16);
}

TEST(ValueTest, IntegersDivideTowardNegativeInfinity) {
  EXPECT_EQ(Text(Value(-7) / 2), "int32 -4");
  EXPECT_EQ(Text(Value(-7) % 2), "int32 1");
  EXPECT_EQ(Text(Value(-7) / 2.0), "float32 T.float32(-3.5)");
  EXPECT_EQ(Text(-Value(0.0)), "float32 T.float32(-0.0)");
}

TEST(ValueTest, AMistakeSpreadsToWhatIsBuiltFromIt) {
  const Value x = Parameter("x", kInt8);
  EXPECT_EQ(Text(Max(Exp(x) * 2, 1)), "exp does not take int8");
  EXPECT_EQ(Text(IfThenElse(x > 0, Exp(x), 0.0)), "exp does not take int8");
  EXPECT_EQ(Text(Value(0.5).Fitted(kInt8)), "0.5 does not fit int8");
  EXPECT_EQ(Text(Parameter("u", kUInt64) + -1), "-1 does not fit uint64");
  EXPECT_EQ(Text(x + 300), "300 does not fit int8");
  EXPECT_EQ(Text(Select(x, 1, 2)), "a condition must be a bool, not int8");
  EXPECT_EQ(Text(x && x > 0), "&& and || take bools, not int8");
  EXPECT_EQ(Text((x > 0) + (x < 3)), "cast a bool before doing arithmetic on it");
  EXPECT_EQ(Text(Parameter("y", kFloat32) & 1), "bitwise_and does not take float32");
  EXPECT_EQ(Text(Cast(kInt32, Value())), "a value is used before it is set");
  EXPECT_EQ(Text(Maths(Intrinsic::kPow, {x})), "pow takes 2 operand(s)");
}

}  // namespace
}  // namespace tenon::te
