#include "tenon/ir/semantics/private_copies.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(RowsTest, ReachesTheRowThroughViewsAndPointers) {
  const PrimFunc func = WideFunc(R"(
def f(Out: T.Buffer(3, "int32")):
    for i in range(3):
        B = T.decl_buffer((2, 2), "int32")
        Pairs = T.decl_buffer((2,), "int32x2", data=B.data)
        Pairs[1] = T.Ramp(i, 1, 2)
        B[0, 0] = T.load("int32", B.data, 3)
        Out[i] = B[0, 0]
)");
  const Buffer buffer = StatementsOf(func.body.As<For>()->body)[0].As<Allocate>()->buffer;
  const PrimFunc indexed = func.WithBody(Must(
      IndexRows(func.body, buffer, RowsOf(buffer, {Index(3)}, "global"), {VarNamed(func, "i")})));
  EXPECT_THAT(
      BodyOf(indexed),
      testing::AllOf(testing::HasSubstr("elem_offset=i * 4 * 4 // 8"),
                     testing::HasSubstr("B[i, 0, 0] = T.load(\"int32\", B.data, 3 + i * 4)")));
  ExpectSameMeaning(func, indexed);
}

}  // namespace
}  // namespace tenon
