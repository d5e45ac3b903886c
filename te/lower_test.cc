#include "tenon/te/lower.h"

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/lower.h"
#include "tenon/driver/read_script.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/stmt.h"
#include "tenon/te/axis.h"
#include "tenon/te/compute.h"
#include "tenon/te/reduction.h"
#include "tenon/te/schedule.h"
#include "tenon/te/tensor.h"
#include "tenon/te/testing.h"
#include "tenon/te/value.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::te {
namespace {

using testing::HasSubstr;

class LowerTest : public TeTest {
 protected:
  const Tensor A = Placeholder({70, 33}, "A");
  const Tensor B = Placeholder({33, 50}, "B");
  const Axis k = ReduceAxis(33);
  const Tensor C =
      Compute({70, 50}, [&](auto i, auto j) { return Sum(A(i, k) * B(k, j), k); }, "C");
};

PrimFunc Compiled(const PrimFunc& func) {
  CompileLog log;
  PrimFunc lowered = Must(tenon::Lower(func, Must(HostOptions()), log));
  lowered.attrs.clear();
  return lowered;
}

TEST_F(LowerTest, AnUnscheduledProductLowersToTheCodeOfTheScript) {
  const PrimFunc script = Must(ReadScript(R"(
@T.prim_func
def f(A: T.Buffer((70, 33)), B: T.Buffer((33, 50)), C: T.Buffer((70, 50))):
    for i, j in T.grid(70, 50):
        C[i, j] = 0
        for k in range(33):
            C[i, j] += A[i, k] * B[k, j]
)"))
                              .functions[0];
  const PrimFunc lowered = Compiled(Must(Lower({A, B, C})));
  EXPECT_TRUE(StructurallyEqual(lowered, Compiled(script)))
      << BodyOf(lowered) << BodyOf(Compiled(script));
}

TEST_F(LowerTest, APrintedFunctionKeepsItsSchedule) {
  const auto pair = Compute<2>(
      {70, 50}, [&](auto i, auto j) { return Values{C(i, j) + 1, C(i, j) * 2}; }, "a pair");
  const Tensor D =
      Compute({70, 50}, [&](auto i, auto j) { return pair[0](i, j) - pair[1](i, j); }, "C");
  Schedule s;
  s[pair[0]]
      .ComputeAt(s[D], s[D].Split(s[D].axes()[0], 3)[0])
      .SetScope("local")
      .StorageAlign(s[pair[0]].axes()[0], 8, 1);
  const PrimFunc func = Must(Lower(s, {A, B, D}));
  const absl::StatusOr<Module> reread = ReadScript(ToScript(func));
  ASSERT_EQ(MessageOf(reread), "ok");
  EXPECT_TRUE(StructurallyEqual(Compiled(reread->functions[0]), Compiled(func)));
}

TEST_F(LowerTest, ABoundTensorHasItsBuffersLayout) {
  const Buffer strided({.name = "A",
                        .dtype = kFloat32,
                        .shape = {Index(70), Index(33)},
                        .strides = {Index(1), Index(80)}});
  const PrimFunc func = Must(Lower({strided, B, C}, "f", {{A, strided}}));
  EXPECT_EQ(Interpreted(func), Interpreted(Must(Lower({A, B, C}))));
  EXPECT_EQ(func.params[0].buffer->strides, strided->strides);
  backends_.ExpectAgreement(func);
}

TEST_F(LowerTest, WhatIsLeftOutOfTheArgumentsIsNamed) {
  EXPECT_THAT(MessageOf(Lower({A, C})),
              HasSubstr("the tensor 'B' is used, but has no point where it is realized"));
  EXPECT_THAT(MessageOf(Lower({A, B})), HasSubstr("none of the arguments is computed"));
  const Value scale = Parameter("scale", kFloat32);
  EXPECT_THAT(MessageOf(Lower({Compute(
                  {2}, [&](auto i) { return i * scale; }, "D")})),
              HasSubstr("stage 'D': it uses 'scale'"));
}

TEST_F(LowerTest, AReadOutOfBoundsIsRefused) {
  const Tensor D = Compute({70}, [&](auto i) { return A(i + 1, 0); }, "D");
  EXPECT_THAT(MessageOf(Compile(Must(Lower({A, D})), {})),
              HasSubstr("is out of bounds when i0 = 69"));
}

TEST_F(LowerTest, ALongChainOfStagesCompiles) {
  Tensor x = Compute({3}, [](auto i) { return i; });
  for (int i = 0; i < 300; ++i) x = Compute({3}, [&](auto j) { return x(2 - j) + 1; });
  EXPECT_EQ(ValuesOf({x}), "300 301 302");
}

TEST_F(LowerTest, APassThatGivesATensorASecondBufferIsNamed) {
  LowerOptions options = {.verify_each = true};
  options.schedule = [](tenon::Schedule& schedule) {
    const PrimFunc& func = schedule.func();
    BufferNode twin = *func.params[0].buffer;
    twin.data = Var();
    schedule = tenon::Schedule(func.WithBody(Seq({Stmt(Allocate{Buffer(twin)}), func.body})));
    return absl::OkStatus();
  };
  const absl::Status status = Compile(Must(Lower({A, B, C})), options).status();
  EXPECT_EQ(status.code(), absl::StatusCode::kInternal);
  EXPECT_THAT(MessageOf(status),
              testing::AllOf(HasSubstr("after 'schedule'"), HasSubstr("tensor 'A'")));
}

}  // namespace
}  // namespace tenon::te
