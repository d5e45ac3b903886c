#include "tenon/driver/explain.h"

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/target.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/normalize/script_complete.h"
#include "tenon/transforms/schedule/decision.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon {
namespace {

using testing::HasSubstr;

std::string Explained(std::string_view script, LowerOptions options = {{.threads = 2}}) {
  options.explain = true;
  CompileLog log;
  EXPECT_EQ(MessageOf(Lower(Must(CompleteScript(Func(script))), options, log)), "ok");
  return FormatExplanation(log.stages);
}

constexpr std::string_view kDense = R"(
def f(A: T.Buffer((256, 256), "TYPE"), B: T.Buffer((256, 256), "TYPE"), C: T.Buffer((256, 256), "SUM")):
    for i, j, k in T.grid(256, 256, 256): C[i, j] += T.SUM(A[i, k]) * T.SUM(B[k, j])
)";

std::string Dense(std::string_view type, std::string_view sum) {
  return absl::StrReplaceAll(kDense, {{"TYPE", type}, {"SUM", sum}});
}

TEST(ExplainTest, NamesTheRuleThatTookANest) {
  EXPECT_THAT(
      Explained(Dense("float32", "float32")),
      HasSubstr("test.tir:3: C\n  contraction: yes\n  result: vectorized, 4 lanes; threaded\n"));
}

TEST(ExplainTest, SaysWhyTheOtherRulesDidNot) {
  const std::string text =
      Explained("def f(A: T.Buffer(999)):\n for i in range(1, 999): A[i] = A[i - 1] * 2");
  EXPECT_THAT(text, HasSubstr("  contraction: no, "));
  EXPECT_THAT(text, HasSubstr("  default: no, "));
  EXPECT_THAT(text, HasSubstr("  result: not vectorized; on one thread\n"));
}

TEST(ExplainTest, AnInlinedStageHasNoCode) {
  EXPECT_THAT(Explained(R"(
def f(A: T.Buffer(64), B: T.Buffer(64)):
    S = T.alloc_buffer(64)
    for i in range(64): S[i] = A[i] * 2
    for i in range(64): B[i] = S[i] + 1
)"),
              HasSubstr(" S\n  inlining: yes\n  result: no code of its own\n"));
}

TEST(ExplainTest, TheResultIsThatOfTheLoweredCodeAndNotOfTheSchedule) {
  constexpr std::string_view kGather =
      "def f(A: T.Buffer(8), I: T.Buffer(8, 'int32'), B: T.Buffer(8)):\n"
      " for i in T.vectorized(8):\n    for k in range(I[i]): B[i] = A[i]";
  EXPECT_THAT(Explained(kGather), HasSubstr("no, its author has scheduled one of its loops"));
  EXPECT_THAT(Explained(kGather), HasSubstr("result: not vectorized"));
}

TEST(ExplainTest, AVectorStartDoesNotHideAScalarUpdate) {
  EXPECT_THAT(Explained(R"(
def f(A: T.Buffer(8), B: T.Buffer(8)):
    for i in T.vectorized(8, annotations={"tenon.independent": True}):
        for k in range(40):
            with T.block("B"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init(): B[vi] = 0
                T.evaluate(T.call_extern("float32", "fabsf", A[vi]))
                B[vi] += A[vi]
)"),
              HasSubstr("result: not vectorized"));
}

TEST(ExplainTest, TellsOfTheMatrixUnitOnBothTargets) {
  const CpuDescription amx{
      .features = "+avx512vnni,+amx-int8", .vector_bytes = 64, .vector_registers = 32};
  EXPECT_THAT(Explained(Dense("int8", "int32"), {amx}), HasSubstr("result: on the matrix unit"));
  EXPECT_THAT(Explained(Dense("float16", "float32"), {.gpu = BuiltInGpu("nvidia")}),
              HasSubstr("result: on the matrix unit; threaded"));
}

TEST(ExplainTest, AFactorThatIsNoMatrixGoesWithoutTheMatrixUnit) {
  const auto scaled = [](std::string_view type, std::string_view sum) {
    return absl::StrReplaceAll(
        Dense(type, sum), {{"A[i, k]", "T.min(A[i, k], B[k, j])"}, {"(B[k, j])\n", "(B[0, k])\n"}});
  };
  const CpuDescription amx{.features = "+avx512vnni,+amx-int8", .vector_bytes = 64};
  for (const std::string& text :
       {Explained(scaled("int8", "int32"), {amx}),
        Explained(scaled("float16", "float32"), {.gpu = BuiltInGpu("nvidia")})}) {
    EXPECT_THAT(text, HasSubstr("  contraction: yes\n  matrix unit: no, "));
    EXPECT_THAT(text, HasSubstr("result: vectorized"));
  }
}

TEST(ExplainTest, APlannedMatrixProductThatIsLostIsAnInternalError) {
  const auto plan = [](Schedule& schedule) {
    schedule.Record({std::string(kMatrixUnitRule), {"C"}});
    return absl::OkStatus();
  };
  CompileLog log;
  const absl::Status status = Lower(Func(Dense("int8", "int32")), {.schedule = plan}, log).status();
  EXPECT_TRUE(absl::IsInternal(status)) << status;
  EXPECT_THAT(MessageOf(status), HasSubstr("'C' was scheduled for the matrix unit"));
}

}  // namespace
}  // namespace tenon
