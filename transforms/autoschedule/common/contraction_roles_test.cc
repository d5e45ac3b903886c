#include "tenon/transforms/autoschedule/common/contraction_roles.h"

#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/common/testing.h"

namespace tenon::autoschedule {
namespace {

Nest NestOf(std::string_view body) {
  return NestsOf(Schedule(Func(absl::StrCat(
      "def f(A: T.Buffer((8, 64, 64)), B: T.Buffer((8, 64, 64)), C: T.Buffer((8, 64, 64))):\n ",
      body))))[0];
}

// The choice in which vectors run along the loop j, and rows along the loop i.
Roles RolesOf(const Nest& nest) {
  for (const Roles& roles : Must(PossibleRoles(nest))) {
    if (roles.i.var.name() == "i" && roles.j.var.name() == "j") return roles;
  }
  return {};
}

TEST(ContractionRolesTest, TheOperandsAreKnownByTheirLoops) {
  const Nest nest =
      NestOf("for k, j, i in T.grid(64, 64, 64): C[0, i, j] += A[0, k, j] * B[0, k, i]");
  const Roles roles = RolesOf(nest);
  ASSERT_EQ(roles.a.size(), 1);
  ASSERT_EQ(roles.b.size(), 1);
  EXPECT_EQ(roles.a[0]->buffer->name, "B");
  EXPECT_EQ(roles.b[0]->buffer->name, "A");
}

TEST(ContractionRolesTest, ALoopIsABatchOnlyIfItChangesBothOperands) {
  for (const auto& [of_b, batches] : {std::pair("0", 1), {"n", 8}}) {
    const Nest nest = NestOf(absl::StrCat(
        "for n, i, j, k in T.grid(8, 64, 64, 64): C[n, i, j] += A[n, i, k] * B[", of_b, ", k, j]"));
    EXPECT_EQ(RolesOf(nest).shape.batches, batches);
  }
}

TEST(ContractionRolesTest, AMatrixTimesAVectorIsNone) {
  EXPECT_FALSE(
      IsContraction(NestOf("for i, k in T.grid(64, 64): C[0, 0, i] += A[0, i, k] * B[0, 0, k]")));
}

}  // namespace
}  // namespace tenon::autoschedule
