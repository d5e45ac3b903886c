#include "tenon/driver/verify.h"

#include <cmath>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/call.h"
#include "tenon/ir/interpreter/interpreter.h"
#include "tenon/ir/interpreter/rounding_error.h"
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

// Checks what one body computes against another's results.
std::string Checked(std::string_view reference, std::string_view actual, FloatRules rules = {}) {
  const auto func = [](std::string_view body) {
    return Func(absl::StrCat(
        "def f(A: T.Buffer(200), B: T.Buffer(200)):\n for i in range(200):\n  ", body));
  };
  CallData call = Must(CallData::Prepare(func("B[i] += A[i]"), {}, 1));
  const Reference expected = Must(Reference::Run(func(reference), call, rules));
  EXPECT_EQ(MessageOf(Interpret(func(actual), call.Arguments())), "ok");
  return MessageOf(expected.Compare(call));
}

TEST(VerifyTest, AllowsNothingWhereAnOperationMustRoundAsWritten) {
  const auto differs = testing::HasSubstr("elements differ");
  EXPECT_THAT(Checked("B[i] += A[i] * A[i]", "B[i] = T.fma(A[i], A[i], B[i])"), differs);
  EXPECT_THAT(Checked("B[i] = A[i] / 3.0", "B[i] = A[i] * (1 / 3)"), differs);
  EXPECT_THAT(Checked("B[i] = A[i] + B[i] + 0.1", "B[i] = A[i] + (B[i] + 0.1)"), differs);
  EXPECT_EQ(Checked("B[i] = A[i] / 3.0", "B[i] = A[i] * (1 / 3)", {.on_gpu = true}), "ok");
}

TEST(VerifyTest, StrictRulesAllowNoOtherOrder) {
  EXPECT_EQ(Checked("B[0] += A[i]", "B[0] += A[199 - i]"), "ok");
  EXPECT_THAT(Checked("B[0] += A[i]", "B[0] += A[199 - i]", {.strict_fp = true}),
              testing::HasSubstr("elements differ"));
}

TEST(VerifyTest, PassesNoNaNEvenWhereAnyNumberWouldDo) {
  constexpr std::string_view kUnstable = "B[i] = 1 / (T.exp(A[i]) - T.exp(A[i]) + 1e-12)";
  EXPECT_EQ(Checked(kUnstable, "B[i] = 7"), "ok");
  EXPECT_THAT(Checked(kUnstable, "B[i] = T.float32('nan')"), testing::HasSubstr("is nan, not"));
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
