#include "tenon/transforms/vector/narrow_indices.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

PrimFunc Gather(std::string_view stride) {
  return WideFunc(
      absl::StrCat("def f(A: T.Buffer(64), B: T.Buffer(8)):\n for i in range(2):\n  B[i * 4:i * 4 "
                   "+ 4] = A[T.Ramp(i * 4, ",
                   stride, ", 4) % 61]"));
}

TEST(NarrowIndicesTest, NarrowsAGatherButNotAContiguousStore) {
  const PrimFunc narrow = NarrowIndices(Gather("7"));
  const auto& store = *narrow.body.As<For>()->body.As<BufferStore>();
  EXPECT_EQ(store.value.As<BufferLoad>()->indices[0].type(), kInt32.with_lanes(4));
  EXPECT_EQ(store.indices[0].type(), kInt64.with_lanes(4));
  ExpectSameMeaning(Gather("7"), narrow);
}

TEST(NarrowIndicesTest, EveryStepMustFit) {
  const PrimFunc func = Gather("2 ** 30");
  EXPECT_TRUE(StructurallyEqual(NarrowIndices(func), func));
}

}  // namespace
}  // namespace tenon
