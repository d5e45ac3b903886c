#include "tenon/analysis/dependence/enumeration.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

bool MayRace(std::string_view index, std::string_view extent = "8") {
  const PrimFunc func =
      WideFunc(absl::StrCat("def f(A: T.Buffer(99), n: T.int32):\n    for t, k in T.grid(", extent,
                            ", 4):\n        A[", index, "] = 0"));
  const Access write = FindAccesses(func.body).front();
  return MayOverlapByEnumeration(write, write, {.one_differs = {VarNamed(func, "t")}});
}

TEST(Enumeration, DecidesAnyIndex) {
  EXPECT_FALSE(MayRace("t // 4 * 18 + (t * 4 + k) % 16"));
  EXPECT_TRUE(MayRace("t // 4 * 15 + (t * 4 + k) % 16"));
  EXPECT_FALSE(MayRace("t * t"));
  EXPECT_TRUE(MayRace("t * t % 7"));
  EXPECT_TRUE(MayRace("k"));
}

TEST(Enumeration, GivesUpOnWhatItCannotCount) {
  EXPECT_TRUE(MayRace("t + n"));
  EXPECT_TRUE(MayRace("t", "n"));
  EXPECT_TRUE(MayRace("t", "1000000"));
}

}  // namespace
}  // namespace tenon
