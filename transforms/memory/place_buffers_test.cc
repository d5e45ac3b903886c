#include "tenon/transforms/memory/place_buffers.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

PrimFunc Stages(std::string_view read) {
  return WideFunc(absl::StrCat(R"(
def f(A: T.Buffer((4, 8))):
    Unused = T.decl_buffer((4,))
    B = T.decl_buffer((4, 8))
    for i in range(4):
        for j in range(8):
            B[i, j] = A[i, j] + 1
        for j in range(8):
            A[i, j] = )",
                               read));
}

TEST(PlaceBuffersTest, SinksIntoALoopThatCarriesNothing) {
  const PrimFunc func = Stages("B[i, 7 - j]");
  const PrimFunc placed = PlaceBuffers(func);
  EXPECT_THAT(BodyOf(placed), testing::StartsWith("\nfor i in range(4):\n    B = T.decl_buffer("));
  ExpectSameMeaning(func, placed);
}

TEST(PlaceBuffersTest, StaysOutsideALoopThatCarriesAValue) {
  const PrimFunc func = Stages("B[T.max(i - 1, 0), j]");
  const PrimFunc placed = PlaceBuffers(func);
  EXPECT_THAT(BodyOf(placed), testing::StartsWith("\nB = T.decl_buffer("));
  ExpectSameMeaning(func, placed);
}

}  // namespace
}  // namespace tenon
