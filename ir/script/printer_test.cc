#include "tenon/ir/script/printer.h"

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/semantics/index_arithmetic.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

void ExpectRoundTrip(const PrimFunc& func) {
  const std::string text = ToScript(func);
  const absl::StatusOr<PrimFunc> reread = TryFunc(text);
  ASSERT_EQ(MessageOf(reread), "ok") << text;
  EXPECT_TRUE(StructurallyEqual(func, *reread)) << text;
  EXPECT_EQ(ToScript(*reread), text);
}

TEST(PrinterTest, ExpressionsReadBack) {
  for (const char* expr : {
           "T.min_value('int32')",
           "T.min_value('int64')",
           "T.max_value('uint64')",
           "T.truncdiv(i, 3)",
           "T.truncmod(-7, i)",
           "T.float32('nan')",
           "T.float16('-inf')",
           "T.float64(-0.0)",
           "T.bfloat16(0.1)",
           "T.float32(1e-45)",
           "T.int32(2) + T.int32(3)",
           "T.int64(2) * T.int64(3) + n",
           "i - (i - 1)",
           "i * (i // 2)",
           "(i < 1) == (i < 2)",
           "not (i < 1 or not i > 2) and T.bool(True)",
           "T.Cast('int32', i)",
           "T.Cast('float32', 1)",
           "-x",
           "~i << 2",
           "(i | 1) & i ^ n >> 1",
           "T.Select(i < n, x, 1)",
           "x if i else 0",
           "T.Ramp(n, 2, 4) + T.Broadcast(i, 4)",
           "T.Shuffle([A[0:2], x], [2, 0])",
           "T.reinterpret('uint32', x)",
           "T.load('float32x2', A.data, i)",
           "A.data[i]",
           "A.vload([T.Ramp(0, 1, 2)], predicate=i < 1)",
           "T.Let(y * y, where={y: x + 1})",
           "T.call_extern('float32', 'a\\n\"b', A.data)",
           "T.likely(T.isnan(x))",
       }) {
    ExpectRoundTrip(
        Func(absl::StrCat("def f(A: T.Buffer(4), i: T.int32, n: T.int64, x: T.float32):\n  y = "
                          "T.float32()\n  T.evaluate(",
                          expr, ")")));
  }
}

TEST(PrinterTest, StatementsReadBack) {
  const PrimFunc func = Func(R"(
def f(a: T.handle, Out: T.Buffer((), "int32"), k: T.int32):
    T.func_attr({"target": T.target("llvm -mcpu=x"), "tir.noalias": True, "list": [1, "a", {"b": None}]})
    n, s = T.int32(), T.int64()
    A = T.match_buffer(a, (n, 8), strides=(s, 1), offset_factor=1)
    Top = T.alloc_buffer((n,), "int8", scope="shared")
    assert k > 0, "k"
    assert k < n, ("{} is not below {}", k, n)
    for i in T.parallel(1, n):
        for j in T.unroll(k, k + 2, annotations={"pragma": 1}):
            with T.block("outer"):
                vi = T.axis.spatial((1, n), i)
                vj = T.axis.reduce(8, j - k)
                T.where(i < 7)
                T.reads(A[vi, vj:vj + 2])
                T.block_attr({"note": 1.5})
                t = T.int64()
                Row = T.match_buffer(A[vi, 0:8], (8,), strides=(t,), offset_factor=1)
                with T.init():
                    Row[0] = 0
                Row[0:8:2] = 1
    raw = T.allocate([16], "int32", "local")
    View = T.Buffer((4, 4), "int32", data=raw)
    T.store(raw, 1, k)
    T.attr(View, "key", 1)
    tx = T.launch_thread("threadIdx.x", 4)
    Real = T.Buffer((4,), "int32")
    T.realize(Real[0:2], "global", k > 1)
    while Out[()] < 3:
        if k == 1:
            t = View[tx, 0]
        elif k == 2:
            t = k
        else:
            pass
)");
  ExpectRoundTrip(func);
  ExpectRoundTrip(WidenIndexArithmetic(func));
}

TEST(PrinterTest, RenamesWhatWouldClash) {
  const Var outer("for", kInt32);
  const Var inner("for", kInt32);
  const PrimFunc func{.name = "f",
                      .params = {{outer}},
                      .body = Seq({Stmt(LetStmt{inner, outer}), Stmt(Evaluate{outer + inner})})};
  ExpectRoundTrip(func);
}

class Placeholder : public Producer {
  std::string name() const override { return "P"; }
  DataType dtype() const override { return kInt32; }
  std::vector<Expr> shape() const override { return {Index(4)}; }
};

TEST(PrinterTest, ShowsProducers) {
  const ProducerRef tensor = std::make_shared<Placeholder>();
  const Stmt store(ProducerStore{tensor, {Index(1)}, Expr(ProducerLoad{tensor, {Index(0)}})});
  EXPECT_EQ(BodyOf({.body = Stmt(
                        ProducerRealize{tensor, {{Index(0), Index(2)}}, Expr(), "local", store})}),
            R"(
with T.realize(P[0:2], "local"):
    P[1] = P[0]
)");
}

}  // namespace
}  // namespace tenon
