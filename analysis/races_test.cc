#include "tenon/analysis/races.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

std::string Checked(std::string_view body, bool strict_fp = false) {
  return MessageOf(CheckRaces(
      WideFunc(absl::StrCat("def f(A: T.Buffer(99), I: T.Buffer(8, 'int32')):\n ", body)),
      strict_fp));
}

TEST(RacesTest, AcceptsIndependentIterations) {
  for (const char* body : {
           "for i in T.parallel(8): A[i * 2] = A[i * 2 + 1]",
           "for i in T.parallel(8):\n  for j in T.vectorized(4): A[i * 4 + j] += 1",
           "for i in T.parallel(8): A[i * i] = 0",
           "for i in T.parallel(8):\n  S = T.alloc_buffer(1)\n  S[0] = i\n  A[i] = S[0]",
           "for i in T.parallel(8, annotations={'tenon.independent': True}): A[I[i]] = 0",
       }) {
    EXPECT_EQ(Checked(body), "ok") << body;
  }
}

TEST(RacesTest, NamesTwoAccessesAndTwoIterations) {
  EXPECT_THAT(Checked("for i in T.parallel(8): A[i + 5] = A[i]"),
              testing::AllOf(HasSubstr("the write of A[i + 5]"), HasSubstr("read of A[i]"),
                             HasSubstr("i = 0 and i = 5 both touch A[5]")));
  EXPECT_THAT(Checked("for i in T.vectorized(8): A[I[i]] = i"), HasSubstr("tenon.independent"));
}

TEST(RacesTest, AVectorMayReduceUnlessFloatsAreStrict) {
  constexpr std::string_view kSum = "for i in T.vectorized(8): A[0] += T.float32(I[i])";
  EXPECT_EQ(Checked(kSum), "ok");
  EXPECT_THAT(Checked(kSum, /*strict_fp=*/true), HasSubstr("cannot be vectorized"));
}

}  // namespace
}  // namespace tenon
