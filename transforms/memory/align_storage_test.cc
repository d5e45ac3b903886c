#include "tenon/transforms/memory/align_storage.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(AlignStorageTest, PadsARowAndTheStridesOutsideIt) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer((2, 3, 32))):
    T.func_attr({"tenon.storage_align": [["S", 1, 32, 1]]})
    S = T.decl_buffer((2, 3, 32))
    for b, i, j in T.grid(2, 3, 32):
        S[b, i, j] = A[b, i, j]
    for b, i, j in T.grid(2, 3, 32):
        A[b, i, j] = S[1 - b, 2 - i, j]
)");
  EXPECT_THAT(BodyOf(AlignStorage(func)), testing::HasSubstr("strides=(99, 33, 1)"));
  ExpectSameMeaning(func, AlignStorage(func));
}

}  // namespace
}  // namespace tenon
