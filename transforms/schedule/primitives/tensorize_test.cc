#include "tenon/transforms/schedule/primitives/tensorize.h"

#include <string>
#include <string_view>

#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/schedule_fixture.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/schedule/schedule.h"
#include "tenon/transforms/schedule/schedule_text.h"

namespace tenon {
namespace {

using testing::HasSubstr;

class TensorizeTest : public ScheduleFixture {
 protected:
  TensorizeTest() {
    Use(R"(
def f(A: T.Buffer((6, 12), "int32"), B: T.Buffer((12, 8), "int32"), C: T.Buffer((6, 8), "int32")):
    for i, j in T.grid(6, 8):
        C[i, j] = 0
        for k in range(12):
            C[i, j] += A[i, k] * B[k, j]
)");
  }

  // Tiles by 4 and `depth`, and tensorizes with an implementation whose body is `update`.
  std::string TryTile(int depth, std::string_view update) {
    return Try(absl::Substitute(R"(
@T.prim_func
def tile(X: T.Buffer(4, "int32"), Y: T.Buffer((4, 4), "int32"), Z: T.Buffer(4, "int32")):
    for j, k in T.grid(4, 4):
        Z[j] += X[k] * Y[k, j]

@T.prim_func
def by_rows(X: T.Buffer(4, "int32"), Y: T.Buffer((4, 4), "int32"), Z: T.Buffer(4, "int32")):
    for k in T.unroll(4):
        $1

TensorIntrin.register("tile", tile, by_rows)
i, j, k = sch.get_loops("C")
j0, j1 = sch.split(j, [None, 4])
k0, k1 = sch.split(k, [None, $0])
sch.reorder(k0, j1)
sch.decompose_reduction("C", k0)
sch.tensorize(j1, "tile")
)",
                                depth, update));
  }
};

TEST_F(TensorizeTest, ReplacesATileAndRecordsTheIntrinsicInTheText) {
  ASSERT_EQ(TryTile(4, "Z[0:4] += X[k] * Y[k, 0:4]"), "ok");
  EXPECT_THAT(Body(), HasSubstr("T.unroll(4)"));
  Schedule again(original_);
  ASSERT_EQ(MessageOf(ApplyScheduleText(schedule_.trace(), "again", again)), "ok");
  EXPECT_EQ(BodyOf(again.func()), Body());
}

TEST_F(TensorizeTest, RefusesANestThatDoesNotMatch) {
  EXPECT_THAT(TryTile(3, "Z[0:4] += X[k] * Y[k, 0:4]"), HasSubstr("cannot tensorize"));
  EXPECT_THAT(TryTile(5, "Z[0:4] += X[k] * Y[k, 0:4]"), HasSubstr("it has a guard"));
}

TEST_F(TensorizeTest, RefusesAnImplementationThatDoesSomethingElse) {
  EXPECT_THAT(TryTile(4, "Z[0:4] += X[3 - k] * Y[k, 0:4]"),
              HasSubstr("does not compute what 'tile' describes"));
  EXPECT_THAT(TryTile(4, "Z[0:4] += X[k + 1] * Y[k, 0:4]"), HasSubstr("is out of bounds"));
  EXPECT_THAT(TryTile(4, "X[k] = 0"), HasSubstr("the description does not write 'X'"));
}

}  // namespace
}  // namespace tenon
