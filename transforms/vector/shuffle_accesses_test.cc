#include "tenon/transforms/vector/shuffle_accesses.h"

#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/lower/unroll_loops.h"
#include "tenon/transforms/normalize/simplify.h"
#include "tenon/transforms/vector/vectorize_loops.h"

namespace tenon {
namespace {

PrimFunc Vectorized(std::string_view type, std::string_view loops) {
  return SimplifyFunction(UnrollLoops(VectorizeLoops(WideFunc(absl::Substitute(
      "def f(A: T.Buffer(320, \"$0\"), B: T.Buffer(320, \"$0\")):\n $1", type, loops)))));
}

// How many vector accesses have lanes that are not adjacent, once the pass has run.
int ScatteredAfter(const PrimFunc& func) {
  const PrimFunc shuffled = ShuffleAccesses(func);
  ExpectSameMeaning(func, shuffled);
  int count = 0;
  const auto look = [&](const auto& access) {
    const auto* ramp = access.indices[0].template As<Ramp>();
    count += access.indices[0].type().is_vector() && (ramp == nullptr || !IsInt(ramp->stride, 1));
  };
  ForEach<BufferLoad>(shuffled.body, [&](const BufferLoad& load) { look(load); });
  ForEach<BufferStore>(shuffled.body, [&](const BufferStore& store) { look(store); });
  return count;
}

TEST(ShuffleAccessesTest, TransposesRectanglesOfAnySizeAndType) {
  for (const char* type : {"int8", "float16", "float32", "int64"}) {
    for (const auto& [columns, lanes] :
         {std::pair(2, 2), {4, 4}, {16, 16}, {4, 16}, {16, 8}, {6, 14}, {8, 3}}) {
      // The last element that it reads is the buffer's last.
      const std::string loops = absl::Substitute(
          "for c in T.unroll($0):\n  for l in T.vectorized($1): B[c * 16 + l] = A[$2 + l * 19 + c]",
          columns, lanes, 320 - columns - 19 * (lanes - 1));
      EXPECT_EQ(ScatteredAfter(Vectorized(type, loops)), 0) << type << " " << loops;
    }
  }
}

TEST(ShuffleAccessesTest, NearbyLanesComeFromLoadsThatStayInsideTheBuffer) {
  for (const char* index :
       {"305 + 2 * l", "3 * l", "291 + 4 * l", "7 - l", "318 + l // 4", "l % 3", "l // 2 * 5"}) {
    EXPECT_EQ(ScatteredAfter(Vectorized(
                  "float32", absl::StrCat("for l in T.vectorized(8): B[l] = A[", index, "]"))),
              0)
        << index;
  }
}

TEST(ShuffleAccessesTest, InterleavesStoresThatFillARange) {
  constexpr std::string_view kLoops =
      "for c in T.unroll($0):\n  for l in T.vectorized(8): B[l * 3 + c] = $1[c * 8 + l]";
  EXPECT_EQ(ScatteredAfter(Vectorized("int16", absl::Substitute(kLoops, 3, "A"))), 0);
  EXPECT_EQ(ScatteredAfter(Vectorized("int16", absl::Substitute(kLoops, 2, "A"))), 2);
  EXPECT_EQ(ScatteredAfter(Vectorized("int16", absl::Substitute(kLoops, 3, "B"))), 3);
}

TEST(ShuffleAccessesTest, NoLoadMovesOverAStoreOrOutOfItsCondition) {
  EXPECT_EQ(
      ScatteredAfter(Vectorized(
          "float32",
          "for c in T.unroll(4):\n  for l in T.vectorized(4): B[c * 9 + l + 10] = B[l * 9 + c]")),
      4);
  EXPECT_EQ(ScatteredAfter(Vectorized("float32",
                                      "for c in T.unroll(4):\n  for l in T.vectorized(4): B[c * 4 "
                                      "+ l] = T.if_then_else(l < 2, A[l * 200 + c], 0.0)")),
            4);
}

TEST(ShuffleAccessesTest, AMaskedLoadReadsNothingForTheLanesThatAreOff) {
  EXPECT_EQ(ScatteredAfter(Vectorized(
                "float32", "for l in T.vectorized(8):\n  if l < 3: B[l] = A[315 + 2 * l]")),
            0);
}

}  // namespace
}  // namespace tenon
