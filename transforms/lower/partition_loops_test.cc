#include "tenon/transforms/lower/partition_loops.h"

#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/normalize/simplify.h"

namespace tenon {
namespace {

TEST(PartitionLoopsTest, PeelsBothEdges) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer((8,)), B: T.Buffer((10,))):
    for i in range(10):
        B[i] = T.if_then_else(i < 1 or i > 8, 0.0, A[i - 1])
)");
  const PrimFunc parts = PartitionLoops(func);
  EXPECT_EQ(BodyOf(SimplifyFunction(parts)), R"(
B[0] = T.float32(0.0)
for i in range(1, 9):
    B[i] = A[i - 1]
B[9] = T.float32(0.0)
)");
  ExpectSameMeaning(func, parts);
}

TEST(PartitionLoopsTest, AnIndexThatWrapsRoundNeedsNoRemainderEvenAtTheEdges) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer(32), B: T.Buffer(32)):
    for i in range(4):
        for j in T.vectorized(8):
            B[i * 8 + j] = A[(i * 8 + j + 1) % 32] - A[(i * 8 + j + 30) % 32]
)");
  const PrimFunc parts = PartitionLoops(func);
  EXPECT_EQ(BodyOf(parts).find('%'), std::string::npos);
  ExpectSameMeaning(func, parts);
}

TEST(PartitionLoopsTest, FreesTheSteadyPartOfASymbolicLoop) {
  const PrimFunc func = WideFunc(R"(
def f(a: T.handle):
    n = T.int64()
    A = T.match_buffer(a, (3, n))
    for row, i in T.grid(3, (n + 3) // 4):
        for j in T.vectorized(4):
            if i * 4 + j < n and row > 0:
                A[row, i * 4 + j] += 1
)");
  const PrimFunc parts = PartitionLoops(func);
  const PrimFunc simple = SimplifyFunction(parts);
  EXPECT_FALSE(Contains<If>(LoopNamed(simple, "i")));
  ExpectSameMeaning(func, simple);
}

TEST(PartitionLoopsTest, GivesATileAGuardFreeCopy) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer((10,))):
    for i in T.parallel(3):
        for j in T.unroll(4):
            if i * 4 + j < 10:
                A[i * 4 + j] += 1
)");
  const PrimFunc parts = SimplifyFunction(PartitionLoops(func));
  const auto* choice = parts.body.As<For>()->body.As<If>();
  ASSERT_NE(choice, nullptr);
  EXPECT_FALSE(Contains<If>(choice->then_body));
  ExpectSameMeaning(func, parts);
}

TEST(PartitionLoopsTest, TestsOnceOutsideTheLoopsThatHaveNoSay) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer((10, 3, 3)), B: T.Buffer((10,))):
    for i, r, s in T.grid(3, 3, 3):
        for j in T.unroll(4):
            if i * 4 + j < 10:
                B[i * 4 + j] += A[i * 4 + j, r, s]
)");
  const PrimFunc parts = SimplifyFunction(PartitionLoops(func));
  const auto* choice = parts.body.As<For>()->body.As<If>();
  ASSERT_NE(choice, nullptr);
  EXPECT_FALSE(Contains<If>(choice->then_body));
  ExpectSameMeaning(func, parts);
}

TEST(PartitionLoopsTest, ClampsAnIndexOnlyAtTheEdges) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer((16,)), B: T.Buffer((16,))):
    for i in range(4):
        for j in T.vectorized(4):
            B[i * 4 + j] = A[T.min(T.max(i * 4 + j - 1, 0), 13)]
)");
  const PrimFunc parts = SimplifyFunction(PartitionLoops(func));
  EXPECT_EQ(BodyOf(parts.WithBody(LoopNamed(parts, "i"))), R"(
for i in range(1, 3):
    for j in T.vectorized(4):
        B[i * 4 + j] = A[i * 4 + j - 1]
)");
  ExpectSameMeaning(func, parts);
}

TEST(PartitionLoopsTest, TestsOnceForAWholeWindow) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer((9, 16)), B: T.Buffer(16)):
    for i, c, s in T.grid(4, 9, 3):
        for j in T.unroll(4):
            if 1 <= i * 4 + j + s and i * 4 + j + s < 17:
                B[i * 4 + j] += A[c, i * 4 + j + s - 1]
)");
  const PrimFunc parts = SimplifyFunction(PartitionLoops(func));
  const auto* choice = parts.body.As<For>()->body.As<If>();
  ASSERT_NE(choice, nullptr);
  EXPECT_FALSE(Contains<If>(choice->then_body));
  ExpectSameMeaning(func, parts);
}

TEST(PartitionLoopsTest, CutsAReductionRoundTheRowsOfATile) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer((8, 37)), B: T.Buffer(8)):
    for k, i in T.grid(10, 8):
        for s in T.unroll(4):
            if k * 4 + s < 37:
                B[i] += A[i, k * 4 + s]
)");
  const PrimFunc parts = SimplifyFunction(PartitionLoops(func));
  EXPECT_THAT(BodyOf(parts), testing::StartsWith("\nfor k, i in T.grid(9, 8):"));
  EXPECT_FALSE(Contains<If>(LoopNamed(parts, "k")));
  ExpectSameMeaning(func, parts);
}

}  // namespace
}  // namespace tenon
