#include "tenon/driver/verify.h"

#include <cmath>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/call.h"
#include "tenon/ir/interpreter/interpreter.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

std::string Compared(std::string_view type, std::string_view changed_term) {
  const auto sum = [&](std::string_view term) {
    return Func(absl::StrCat("def f(A: T.Buffer(500, '", type, "'), S: T.Buffer(1, '", type,
                             "')):\n S[0] = 0\n for i in range(500): S[0] += ", term));
  };
  CallData call = Must(CallData::Prepare(sum("A[i]"), {}, 1));
  const Reference reference = Must(Reference::Run(sum("A[i]"), call));
  EXPECT_EQ(MessageOf(Interpret(sum(changed_term), call.Arguments())), "ok");
  return MessageOf(reference.Compare(call));
}

TEST(VerifyTest, AcceptsAnotherOrder) {
  for (const char* type : {"float16", "float32", "float64", "int32"})
    EXPECT_EQ(Compared(type, "A[499 - i]"), "ok");
}

TEST(VerifyTest, CatchesOneWrongTermOrANaN) {
  for (const char* type : {"float32", "float64", "int32"}) {
    EXPECT_THAT(Compared(type, "A[T.min(i, 498)]"),
                testing::HasSubstr("1 of 1 elements differ from the interpreter's: S[0] is"));
  }
  EXPECT_THAT(Compared("float32", "A[i] * T.float32('nan')"), testing::HasSubstr("nan"));
}

TEST(VerifyTest, AProductMayOverflowOrUnderflowInAnotherOrder) {
  for (const char* factors : {"1e30 if k % 2 == 0 else 1e-30", "1e-30 if k % 2 == 0 else 1e30"}) {
    const auto product = [&](std::string_view order) {
      return Func(absl::StrCat("def f(P: T.Buffer(1)):\n P[0] = 1\n for i in range(4):\n  k = ",
                               order, "\n  P[0] *= ", factors));
    };
    CallData call = Must(CallData::Prepare(product("i"), {}, 1));
    const Reference reference = Must(Reference::Run(product("i"), call));
    ASSERT_EQ(MessageOf(Interpret(product("i // 2 + i % 2 * 2"), call.Arguments())), "ok");
    EXPECT_FALSE(std::isnormal(call.tensor(0).Get(0).ToDouble()));
    EXPECT_EQ(MessageOf(reference.Compare(call)), "ok");
  }
}

TEST(VerifyTest, ASigmoidMayBeSubnormalWhereItsDefinitionOverflows) {
  const PrimFunc func = Func("def f(S: T.Buffer(1)):\n S[0] = -89\n S[0] = T.sigmoid(S[0])");
  CallData call = Must(CallData::Prepare(func, {}, 1));
  const Reference reference = Must(Reference::Run(func, call));
  ASSERT_EQ(
      MessageOf(Interpret(Func("def f(S: T.Buffer(1)):\n S[0] = 2.2274e-39"), call.Arguments())),
      "ok");
  EXPECT_EQ(MessageOf(reference.Compare(call)), "ok");
}

}  // namespace
}  // namespace tenon
