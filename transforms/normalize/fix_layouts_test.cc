#include "tenon/transforms/normalize/fix_layouts.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(FixLayoutsTest, LoadsASizeOnce) {
  const PrimFunc func = WideFunc(R"(
def f(N: T.Buffer(1, "int64")):
    N[0] = 2
    B = T.decl_buffer((N[0], N[0]), "int64")
    N[0] = 7
    B[1, 1] = 3
    N[0] += B[1, 1]
)");
  const PrimFunc fixed = FixLoadedLayouts(func);
  EXPECT_THAT(BodyOf(fixed), testing::HasSubstr("B = T.decl_buffer((size, size_1)"));
  ExpectSameMeaning(func, fixed);
}

}  // namespace
}  // namespace tenon
