#include "tenon/te/ops/shape.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/te/lower.h"
#include "tenon/te/ops/testing.h"
#include "tenon/te/tensor.h"
#include "tenon/te/testing.h"
#include "tenon/te/value.h"
#include "tenon/tests/support.h"

namespace tenon::te::ops {
namespace {

using testing::HasSubstr;

class ShapeTest : public OperatorTest {
 protected:
  const Tensor X = Placeholder({n, 6, 7}, "X");
};

TEST_F(ShapeTest, TransposeAndBroadcast) {
  Expect(X, Transpose(X), "float32[7, 6, n]",
         "for i, j, k in T.grid(n, 6, 7): Y[k, j, i] = X[i, j, k]");
  Expect(X, Transpose(X, {1, -1, 0}), "float32[6, 7, n]",
         "for i, j, k in T.grid(n, 6, 7): Y[j, k, i] = X[i, j, k]");
  const Tensor V = Placeholder({n, 1}, "V");
  Expect(V, BroadcastTo(V, {2, n, 5}), "float32[2, n, 5]",
         "for i, j, k in T.grid(2, n, 5): Y[i, j, k] = V[j, 0]");
}

TEST_F(ShapeTest, Reshape) {
  Expect(X, Reshape(X, {n, 2, -1, 1, 7}), "float32[n, 2, 3, 1, 7]",
         "for i, j, k in T.grid(n, 6, 7): Y[i, j // 3, j % 3, 0, k] = X[i, j, k]");
  Expect(X, Reshape(X, {-1, 21}), "float32[n * 2, 21]",
         "for i, j, k in T.grid(n, 6, 7): Y[i * 2 + j // 3, j % 3 * 7 + k] = X[i, j, k]");
  Expect(X, Reshape(X, {42, n}), "float32[42, n]",
         "for i in range(n * 42): Y[i // n, i % n] = X[i // 42, i // 7 % 6, i % 7]");
  // A dimension that stays takes no division.
  EXPECT_THAT(BodyOf(Must(Lower({X, Reshape(X, {n, 3, 2, 7})}))),
              HasSubstr("X[vi0, vi1 * 2 + vi2, vi3]"));
}

TEST_F(ShapeTest, Concatenate) {
  const Tensor Z = Placeholder({3, 6, 7}, "Z");
  Expect({X, Z}, Concatenate({X, Z, X}, 0), "float32[n * 2 + 3, 6, 7]", R"(
for j, k in T.grid(6, 7):
    for i in range(3): Y[n + i, j, k] = Z[i, j, k]
    for i in range(n):
        Y[i, j, k] = X[i, j, k]
        Y[n + 3 + i, j, k] = X[i, j, k])");
}

TEST_F(ShapeTest, Slice) {
  Expect(X, Slice(X, -1, 1, 6, 2), "float32[n, 6, 3]",
         "for i, j, k in T.grid(n, 6, 3): Y[i, j, k] = X[i, j, k * 2 + 1]");
  Expect(X, Slice(X, 0, n - 1, -1, -1), "float32[n, 6, 7]",
         "for i, j, k in T.grid(n, 6, 7): Y[i, j, k] = X[n - 1 - i, j, k]");
  Expect(X, Slice(X, 0, 2, n), "float32[T.max(n - 2, 0), 6, 7]",
         "for i, j, k in T.grid(n - 2, 6, 7): Y[i, j, k] = X[i + 2, j, k]");
}

TEST_F(ShapeTest, Pad) {
  Expect(X, Pad(X, {1, 0, 2}, {2, 0, 0}, -5), "float32[n + 3, 6, 9]", R"(
for i, j, k in T.grid(n + 3, 6, 9): Y[i, j, k] = -5
for i, j, k in T.grid(n, 6, 7): Y[i + 1, j, k + 2] = X[i, j, k])");
}

TEST_F(ShapeTest, TakeChecksItsIndices) {
  Expect(X, Take(X, Constants({2, 2}, {5, 0, 3, 3}), 1), "float32[n, 2, 2, 7]", R"(
for i, k in T.grid(n, 7):
    Y[i, 0, 0, k] = X[i, 5, k]
    Y[i, 0, 1, k] = X[i, 0, k]
    for j in range(2): Y[i, 1, j, k] = X[i, 3, k])");
  const PrimFunc outside = Must(Lower({Take(Constants({2}, {1, 2}), Constants({2}, {0, 2}))}));
  for (const auto& [name, options] : backends_.all())
    EXPECT_THAT(backends_.Outcome(outside, options), HasSubstr("out of bounds")) << name;
}

TEST_F(ShapeTest, AMistakeNamesItsStage) {
  EXPECT_EQ(MistakeOf(Transpose(X, {0, 1, 1})), "'transpose': dimension 1 is given twice");
  for (const Shape& shape : {Shape{n, 41}, Shape{-1, 5}, Shape{Size("m"), 42}})
    EXPECT_THAT(MistakeOf(Reshape(X, shape)), HasSubstr("not known to have as many elements"));
  EXPECT_THAT(MistakeOf(Reshape(X, {-1, -1})), HasSubstr("the extent of dimension 1 is -1"));
  EXPECT_THAT(MistakeOf(Concatenate({X, Transpose(X)}, 1)),
              HasSubstr("may differ only in dimension 1"));
  EXPECT_THAT(MistakeOf(Slice(X, 1, 0, 3, 0)), HasSubstr("'slice': its step"));
  EXPECT_THAT(MistakeOf(Pad(X, {1}, {1})), HasSubstr("two widths for each dimension"));
  EXPECT_THAT(MistakeOf(BroadcastTo(X, {6, 7})), HasSubstr("larger than the new shape"));
  EXPECT_EQ(MistakeOf(Take(X, X)), "'take': an index of 'X' must be an integer, not float32");
}

}  // namespace
}  // namespace tenon::te::ops
