#include "tenon/te/extern.h"

#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/function.h"
#include "tenon/te/compute.h"
#include "tenon/te/lower.h"
#include "tenon/te/reduction.h"
#include "tenon/te/schedule.h"
#include "tenon/te/tensor.h"
#include "tenon/te/testing.h"
#include "tenon/te/value.h"
#include "tenon/tests/support.h"

namespace tenon::te {
namespace {

using testing::HasSubstr;

class ExternTest : public TeTest {
 protected:
  const PrimFunc differences = Func(R"(
def differences(x: T.handle, by: T.float32, y: T.handle, Count: T.Buffer(1, "int32")):
    n = T.int32()
    X = T.match_buffer(x, (n + 1,))
    Y = T.match_buffer(y, (n,))
    Count[0] = n
    for i in range(n):
        with T.block("twice"):
            v = T.axis.spatial(n, i)
            Y[v] = (X[v + 1] - X[v]) * by
)");
  const Value m = Size("m");
  const Tensor A = Placeholder({m + 1}, "A");
};

TEST_F(ExternTest, AScriptIsAStageAmongOthers) {
  const Tensor twice = Compute({m + 1}, [&](auto i) { return A(i) * 2; }, "twice");
  const std::vector<Tensor> steps = Extern(differences, twice, {3});
  const Tensor B = Compute({m}, [&](auto i) { return steps[0](i) + steps[1](0); }, "B");
  ExpectSameAs(R"(
def f(a: T.handle, b: T.handle):
    m = T.int64()
    A = T.match_buffer(a, (m + 1,))
    B = T.match_buffer(b, (m,))
    for i in range(m): B[i] = (A[i + 1] * 2 - A[i] * 2) * 3 + T.Cast("float32", m)
)",
               {A, B});
  Schedule s;
  s[twice].Vectorize(s[twice].Split(s[twice].axes()[0], 4)[1]);
  ExpectSameAsUnscheduled(s, {A, B, steps[1]});
}

TEST_F(ExternTest, OneFunctionMayServeTwice) {
  const Tensor X = Constants({4}, {1.0, 2.0, 4.0, 8.0});
  const Tensor second = Extern(differences, Extern(differences, X, {1})[0], {10})[0];
  EXPECT_EQ(ValuesOf({second}), "10.0 20.0");
  ExpectSameAsUnscheduled({}, {second});
}

TEST_F(ExternTest, ASizeMayBeAScalarParameter) {
  const PrimFunc reverse = Func(R"(
def reverse(n: T.int32, x: T.handle, y: T.handle):
    X = T.match_buffer(x, (n,))
    Y = T.match_buffer(y, (n,))
    for i in range(n): Y[i] = X[n - 1 - i]
)");
  ExpectSameAsUnscheduled({}, {A, Extern(reverse, A, {m + 1})[0]});
}

TEST_F(ExternTest, WhatDoesNotFitIsRefused) {
  const auto error = [](const std::vector<Tensor>& outputs) {
    return MessageOf(outputs[0].status());
  };
  EXPECT_EQ(error(Extern(differences, A)),
            "error: stage 'differences': it takes 1 scalar(s), but is given 0");
  EXPECT_THAT(error(Extern(differences, Placeholder({3}, kInt8, "I"), {1})),
              HasSubstr("'I' is int8[3], which does not fit its buffer 'X'"));
  EXPECT_THAT(error(Extern(differences, {A, Placeholder({m}, "B")}, {1})),
              HasSubstr("it writes its input 'Y'"));
  EXPECT_THAT(error(Extern(differences, {}, {1})),
              HasSubstr("no input's shape decides its size 'n'"));
}

}  // namespace
}  // namespace tenon::te
