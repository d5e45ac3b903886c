#include "tenon/analysis/dependence/accesses.h"

#include <vector>

#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/printer.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(AccessesTest, SpeaksOfLoopsAndRealBuffers) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer((8, 8)), Index: T.Buffer((8,), "int64")):
    for i in range(4):
        with T.block():
            vi = T.axis.spatial(8, i * 2)
            Local = T.alloc_buffer((1,))
            Row = T.match_buffer(A[vi, 4:8], (4,))
            if vi < 5:
                Local[0] = Row[1]
            Index[i] = 0
            Row[Index[i]] = Local[0]
)");
  const std::vector<Access> accesses = FindAccesses(func.body);
  ASSERT_EQ(accesses.size(), 4);
  EXPECT_EQ(accesses[0].buffer, func.params[0].buffer);
  EXPECT_EQ(ToScript(accesses[0].indices[0]), "i * 2");
  EXPECT_EQ(accesses[0].conditions.size(), 1);
  // Its index is read from memory that the loop changes.
  EXPECT_TRUE(accesses[3].is_write);
  EXPECT_FALSE(accesses[3].loops.back().range.min);
}

}  // namespace
}  // namespace tenon
