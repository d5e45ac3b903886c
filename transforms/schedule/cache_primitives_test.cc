#include "tenon/transforms/schedule/cache_primitives.h"

#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/expr.h"
#include "tenon/tests/schedule_fixture.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;
using CachePrimitivesTest = ScheduleFixture;

TEST_F(CachePrimitivesTest, CachesARead) {
  EXPECT_EQ(Must(schedule_.CacheRead("C", 1, "local")), "W_local");
  EXPECT_THAT(Body(), HasSubstr("B[vi, vk] * T.Cast(\"float32\", W_local[vk, vj])"));
  EXPECT_THAT(MessageOf(schedule_.CacheRead("C", 2, "local")), HasSubstr("it reads 2 buffer(s)"));
}

TEST_F(CachePrimitivesTest, CachesAWriteThatATileCanThenOwn) {
  const std::vector<Var> copy = Must(schedule_.LoopsOf(Must(schedule_.CacheWrite("C", "local"))));
  EXPECT_THAT(Body(), HasSubstr("C[vax0, vax1] = C_local[vax0, vax1]"));
  EXPECT_EQ(MessageOf(schedule_.ComputeAt("C", copy[0])), "ok");
}

TEST_F(CachePrimitivesTest, RefusesAnUpdateInPlace) {
  Use("def f(A: T.Buffer(8)):\n for i in range(7): A[i + 1] += A[i]");
  EXPECT_THAT(MessageOf(schedule_.CacheRead("A", 0, "local")), HasSubstr("it also writes 'A'"));
  EXPECT_THAT(MessageOf(schedule_.CacheWrite("A", "local")),
              HasSubstr("does not simply fill a box"));
}

}  // namespace
}  // namespace tenon
