#include "tenon/transforms/schedule/primitives/loop_kinds.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/schedule_fixture.h"

namespace tenon {
namespace {

using testing::HasSubstr;
using KindPrimitivesTest = ScheduleFixture;

TEST_F(KindPrimitivesTest, ARefusalNamesTwoIterationsThatCollide) {
  Use("def f(A: T.Buffer(9)):\n for i in range(8): A[i + 1] = A[i]");
  for (const char* step : {"parallel(i)", "vectorize(i)", "bind(i, 'threadIdx.x')"})
    EXPECT_THAT(Try(absl::StrCat("i = sch.get_loop('i')\nsch.", step)),
                HasSubstr("i = 0 and i = 1 both touch A[1]"));
  EXPECT_EQ(Try("sch.unroll(sch.get_loop('i'))"), "ok");
}

TEST_F(KindPrimitivesTest, TheNumberOfThreadsMustBeConstant) {
  EXPECT_THAT(Try("sch.bind(sch.get_loop('q'), 'threadIdx.x')"), HasSubstr("must be a constant"));
  EXPECT_EQ(Try("sch.bind(sch.get_loop('q'), 'blockIdx.x')"), "ok");
}

TEST_F(KindPrimitivesTest, TheAuthorMayVouchForAScatterButNotForAKnownRace) {
  constexpr std::string_view kVouch =
      "i = sch.get_loop('i')\nsch.annotate(i, 'tenon.independent', True)\nsch.parallel(i)";
  Use("def f(A: T.Buffer(8)):\n To = T.alloc_buffer(8, 'int32')\n for z in range(8): To[z] = 7 - "
      "z\n"
      " for i in range(8): A[To[i]] = i");
  EXPECT_THAT(Try("sch.parallel(sch.get_loop('i'))"), HasSubstr("cannot parallelize 'i'"));
  EXPECT_EQ(Try(kVouch), "ok");
  Use("def f(A: T.Buffer(8)):\n for i in range(8): A[i // 2] = i");
  EXPECT_THAT(Try(kVouch), HasSubstr("both touch A[0]"));
}

TEST_F(KindPrimitivesTest, SerializeUndoesAKindButNoBinding) {
  const std::string before = Body();
  ASSERT_EQ(Try("y = sch.get_loop('y')\nsch.parallel(y)\nsch.serialize(y)"), "ok");
  EXPECT_EQ(Body(), before);
  EXPECT_THAT(Try("y = sch.get_loop('y')\nsch.bind(y, 'blockIdx.x')\nsch.serialize(y)"),
              HasSubstr("it is bound"));
}

}  // namespace
}  // namespace tenon
