#include "tenon/transforms/schedule/primitives/inlining.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/schedule_fixture.h"

namespace tenon {
namespace {

using testing::HasSubstr;
using InlinePrimitivesTest = ScheduleFixture;

TEST_F(InlinePrimitivesTest, InlinesAProducerIntoAReduction) {
  EXPECT_EQ(Try("sch.compute_inline('B')"), "ok");
  EXPECT_THAT(Body(), HasSubstr("C[vi, vj] + A[vi, vk] * T.float32(2.0) *"));
  EXPECT_THAT(Try("sch.compute_inline('C')"), HasSubstr("it is a reduction"));
  EXPECT_THAT(Try("sch.compute_inline('D')"), HasSubstr("'D' is not a temporary"));
}

TEST_F(InlinePrimitivesTest, RefusesAProducerWhoseInputChanges) {
  Use(R"(
def f(A: T.Buffer(8)):
    S = T.alloc_buffer(8)
    for i in range(8):
        S[i] = A[i]
    for j in range(8):
        A[j] = S[7 - j]
)");
  EXPECT_THAT(Try("sch.compute_inline('S')"), HasSubstr("what it reads is written"));
  EXPECT_THAT(Try("sch.reverse_compute_inline('A')"), HasSubstr("code that it would pass"));
}

TEST_F(InlinePrimitivesTest, AConsumerMustReadOneElementAtEachPoint) {
  constexpr std::string_view kTwoStages = R"(
def f(A: T.Buffer((4, 4)), B: T.Buffer((4, 4))):
    S = T.alloc_buffer((4, 4))
    for i, j in T.grid(4, 4):
        S[i, j] = A[i, j] + 1
    for y, x in T.grid(4, 3):
        B[y, x] = S[x + 1, y])";
  Use(kTwoStages);
  EXPECT_EQ(Try("sch.reverse_compute_inline('B')"), "ok");
  EXPECT_THAT(Body(), testing::Not(HasSubstr("S[")));
  Use(absl::StrCat(kTwoStages, " + S[x, y]"));
  EXPECT_THAT(Try("sch.reverse_compute_inline('B')"), HasSubstr("an element of 'S' of its own"));
}

TEST_F(InlinePrimitivesTest, AProducerMayPassWritesOfElementsThatItDoesNotRead) {
  constexpr std::string_view kSteps = R"(
def f(A: T.Buffer((4, 8))):
    for t in range(1, 4):
        S = T.alloc_buffer(8)
        for i in range(8):
            S[i] = A[ROW, i]
        for j in range(8):
            A[t, j] = S[7 - j]
)";
  Use(absl::StrReplaceAll(kSteps, {{"ROW", "2"}}));
  EXPECT_THAT(Try("sch.compute_inline('S')"), HasSubstr("what it reads is written"));
  Use(absl::StrReplaceAll(kSteps, {{"ROW", "t - 1"}}));
  EXPECT_EQ(Try("sch.compute_inline('S')"), "ok");
}

}  // namespace
}  // namespace tenon
