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

TEST(ContractionRolesTest, VectorsRunAlongTheResult) {
  const Nest nest =
      NestOf("for k, x, y in T.grid(64, 64, 64): C[0, y, x] += A[0, k, x] * B[0, k, y]");
  const Roles roles = FindRoles(nest, TinyMachine()).value_or(Roles());
  ASSERT_EQ(roles.b.size(), 1);
  EXPECT_EQ(roles.j.var.name(), "x");
  EXPECT_EQ(roles.b[0]->buffer->name, "A");
}

TEST(ContractionRolesTest, ALoopIsABatchOnlyIfItChangesBothOperands) {
  for (const auto& [of_b, batches] : {std::pair("0", 1), {"n", 8}}) {
    const Nest nest = NestOf(absl::StrCat(
        "for n, i, j, k in T.grid(8, 64, 64, 64): C[n, i, j] += A[n, i, k] * B[", of_b, ", k, j]"));
    EXPECT_EQ(FindRoles(nest, TinyMachine()).value_or(Roles()).shape.batches, batches);
  }
}

TEST(ContractionRolesTest, AMatrixTimesAVectorIsNone) {
  EXPECT_FALSE(
      IsContraction(NestOf("for i, k in T.grid(64, 64): C[0, 0, i] += A[0, i, k] * B[0, 0, k]")));
}

}  // namespace
}  // namespace tenon::autoschedule
