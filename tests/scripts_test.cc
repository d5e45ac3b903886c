#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/read_script.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/printer.h"
#include "tenon/tests/backends.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// What TVM's users write has its meaning in the interpreter and on every back end.

struct Script {
  const char* name;
  const char* text;
  const char* expected;  // The outputs of `main`.
};

constexpr Script kScripts[] = {
    {"BreakAndContinue", R"(
@T.prim_func
def main(A: T.Buffer(8, "int32")):
    for i in range(8):
        if i % 2 == 1:
            continue
        if i > 4:
            break
        A[i] = i + 10
)",
     "10 0 12 0 14 0 0 0"},
    {"BreakLeavesOneLoop", R"(
@T.prim_func
def main(A: T.Buffer((3, 3), "int32")):
    for i, j in T.grid(3, 3):
        if j > i:
            T.evaluate(T.break_loop())
        A[i, j] = 1
)",
     "1 0 0 1 1 0 1 1 1"},
    {"BreakEndsAHugeLoop", R"(
@T.prim_func
def main(A: T.Buffer(2, "int32")):
    for i in range(2000000000):
        if i == 2:
            break
        A[i] = 7
)",
     "7 7"},
    {"ReturnFromNestedLoops", R"(
@T.prim_func
def main(A: T.Buffer((), "int32")) -> T.int32:
    for i, j in T.grid(5, 5):
        A[()] = i * 10 + j
        if i * j == 6:
            return i + j
    return -1
)",
     "23 5"},
    {"ContinueInAParallelLoop", R"(
@T.prim_func
def main(A: T.Buffer(4, "int32")):
    for i in T.parallel(4):
        if i > 0:
            A[i] = 1
            if i == 2:
                continue
            A[i] = 2
        A[i] = 3
)",
     "3 3 1 3"},
    {"BreakInABlock", R"(
@T.prim_func
def main(A: T.Buffer(4, "int32")):
    for i in range(4):
        with T.block("A"):
            vi = T.axis.spatial(4, i)
            if vi == 2:
                break
            A[vi] = 5
)",
     "5 5 0 0"},
    {"ReturnEndsAThread", R"(
@T.prim_func
def main(A: T.Buffer(3, "int32")):
    b = T.launch_thread("blockIdx.x", 2)
    t = T.launch_thread("threadIdx.x", 2)
    if b * 2 + t >= 3:
        return
    A[b * 2 + t] = b
)",
     "0 0 1"},
    {"ScalarsChangeInTirx", R"(
from tvm.script import tirx as T
@T.prim_func
def main(A: T.Buffer(3, "int32")):
    a, b = 0, 1
    steps: T.int32 = 0
    while True:
        a, b = b, a + b
        steps += 1
        if b > 20:
            break
    last: T.let = a
    A[0], A[1], A[2] = last, b, steps
)",
     "13 21 7"},
    {"AScalarOfEachThread", R"(
# from tvm.script import tirx as T
@T.prim_func(s_tir=True)
def main(A: T.Buffer(4, "int32")):
    for t in T.thread_binding(4, "threadIdx.x"):
        total = 0
        for k in range(t + 1):
            total = total + k
        A[t] = total
)",
     "0 1 3 6"},
    {"TheOldestDialect", R"(
@T.prim_func
def main(a: T.handle) -> None:
    A = T.match_buffer(a, [4], dtype="int32")
    S = T.allocate([2, 2], "int32", "global")
    for i in T.serial(0, 4):
        S[i / 2, i % 2] = (i - 3) / 2
    for i in T.serial(0, 4):
        T.store(A.data, i, T.load("int32", S, i), True)
)",
     "-1 -1 0 0"},
    {"CallsBindSizes", R"(
@I.ir_module
class Module:
    @T.prim_func
    def main(A: T.Buffer(2, "int32"), B: T.Buffer(3, "int32")):
        Module.count(A, 10)
        Module.count(B.data, Module.twice(10))

    @T.prim_func(private=True)
    def count(x: T.handle, start: T.int32):
        n = T.int32()
        X = T.match_buffer(x, n, "int32")
        for i in range(n):
            with T.block("X"):
                vi = T.axis.spatial(n, i)
                X[vi] = start + n * vi

    @T.prim_func(private=True)
    def twice(x: T.int32) -> T.int32:
        return x * 2
)",
     "10 12 20 23 26"},
    {"CallsRunOnlyWhereTheyAreReached", R"(
@T.prim_func
def bump(C: T.Buffer((), "int32")) -> T.int32:
    C[()] += 1
    return C[()]

@T.prim_func
def main(A: T.Buffer(5, "int32")):
    C = T.alloc_buffer((), "int32")
    C[()] = 0
    for i in range(4):
        A[i] = bump(C) if i % 2 == 1 and bump(C) > 0 else -1
    while bump(C) < 9:
        pass
    A[4] = C[()]
)",
     "-1 2 -1 4 9"},
    {"PointersIntoABuffer", R"(
@I.ir_module
class Module:
    @T.prim_func
    def fill(p: T.handle("int32"), value: T.int32):
        Row = T.decl_buffer(2, "int32", data=p)
        Row[0] = value
        p[1] = -value

    @T.prim_func
    def main(A: T.Buffer((3, 2), "int32")):
        assert not T.isnullptr(A.data)
        Module.fill(T.address_of(A[1, 0]), 1)
        Module.fill(A.access_ptr("w", offset=4), 2)
        T.call_extern("void", "fill", A.data, 3)
)",
     "3 -3 1 -1 2 -2"},
    {"APointerParameter", R"(
@T.prim_func
def main(a: T.handle("int32")):
    A = T.decl_buffer((2,), "int32", data=a)
    A[1] = 4
)",
     "0 4"},
    {"MacrosAndConstants", R"(
scale = 10
def place(i, *, width=2):
    return i // width, i % width

@T.macro
def put(A, i, value=1):
    row, column = place(i)
    A[row, column] = value * scale
    return value + 1

@T.inline(hygienic=False)
def put_scaled(A):
    A[1, 1] = scale

@T.prim_func
def main(A: T.Buffer((2, 2), "int32")):
    scale = 3
    table = T.allocate_const([k * k for k in range(4)], "int32", [4])
    Table = T.decl_buffer(4, "int32", data=table)
    two = put(A, 0)
    for i in range(1, 3):
        put(A, i, value=Table[i] + two)
    put_scaled(A)
)",
     "10 30 60 3"},
    {"VectorTypes", R"(
@T.prim_func
def main(A: T.Buffer(4, "float32")):
    V = T.alloc_buffer(1, "float32x4")
    V[0] = T.Cast("float32x4", T.Ramp(0, 1, 4))
    v: T.float32x4 = V[0] * T.float32x4(2)
    A[0:4] = v + T.call_pure_extern("float32", "sqrtf", T.float32(9))
)",
     "3.0 5.0 7.0 9.0"},
    {"AnyStep", R"(
@T.prim_func
def main(A: T.Buffer((2, 5), "int32")):
    for k in range(2):
        for i in range(k * 4, 5 - k * 6, 2 - k * 5):
            A[k, i] = 1
)",
     "1 0 1 0 1 0 1 0 0 1"},
    {"AllReduce", R"(
@T.prim_func
def main(A: T.Buffer((2, 5), "int32")):
    ty = T.env_thread("threadIdx.y")
    tx = T.env_thread("threadIdx.x")
    T.launch_thread(ty, 2)
    T.launch_thread(tx, 5)
    R = T.decl_buffer(1, "int32", scope="local")
    with T.attr(T.comm_reducer(lambda x, y: x + y, [0]), "reduce_scope", T.reinterpret("handle", T.uint64(0))):
        T.tvm_thread_allreduce(T.uint32(1), tx + 100 * ty, tx != 1, R[0], tx)
    A[ty, tx] = R[0]
)",
     "9 9 9 9 9 409 409 409 409 409"},
    {"AllReduceOfPairsOnTwoAxes", R"(
@T.prim_func
def main(A: T.Buffer(2, "int32")):
    Where = T.alloc_buffer(1, "int32", scope="local")
    Best = T.alloc_buffer(1, "int32", scope="local")
    for ty in T.thread_binding(3, "threadIdx.y"):
        for tx in T.thread_binding(4, "threadIdx.x"):
            with T.block("argmax"):
                T.reads()
                T.writes(Where[0], Best[0])
                T.attr(T.comm_reducer(lambda i, a, j, b: (T.Select(a >= b, i, j), T.max(a, b)), [-1, -99]), "reduce_scope", 0)
                T.tvm_thread_allreduce(T.uint32(2), ty * 4 + tx, (ty * 4 + tx) * 5 % 13, True, Where[0], Best[0], tx, ty)
            if tx == 0 and ty == 0:
                A[0] = Where[0]
                A[1] = Best[0]
)",
     "5 12"},
    {"Shuffles", R"(
@T.prim_func
def main(A: T.Buffer((4, 8), "int32")):
    for t in T.thread_binding(8, "threadIdx.x"):
        mask = T.tvm_warp_activemask()
        A[0, t] = T.tvm_warp_shuffle(mask, t, 1, 4, 32)
        A[1, t] = T.tvm_warp_shuffle_up(mask, t, 1, 4, 32)
        A[2, t] = T.tvm_warp_shuffle_down(mask, t, 2, 32, 32)
        A[3, t] = T.tvm_warp_shuffle_xor(mask, t, 5, 32, 32)
)",
     "1 1 1 1 5 5 5 5 0 0 1 2 4 4 5 6 2 3 4 5 6 7 6 7 5 4 7 6 1 0 3 2"},
    {"DerivedMaths", R"(
@T.prim_func
def main(I: T.Buffer(2, "int32"), F: T.Buffer(3, "float32")):
    for k in range(1, 2):
        I[0] = T.q_multiply_shift(1001 * k, 1 << 30, 31, 1)
        I[1] = T.q_multiply_shift(-7 * k, 1 << 30, 31, 0)
        F[0] = T.ldexp(T.float32(1.5), 3 * k)
        F[1] = T.fma(T.float32(2), T.float32(k), T.float32(5))
        F[2] = T.nextafter(T.float32(16777216 * k), T.float32("inf")) - 16777216
)",
     "1001 -3 12.0 7.0 2.0"},
    {"OneElementByItsBareName", R"(
from tvm.script import tirx as T
@T.prim_func
def main(B: T.Buffer((1,), "int32")):
    B = 1
    for i in range(4):
        B = B + T.max(B, i)
)",
     "16"},
    {"MacrosChangeScalars", R"(
from tvm.script import tirx as T
@T.inline
def double(value):
    value = value * 2

@T.prim_func
def main(B: T.Buffer(3, "int32")):
    x: T.int32 = 1
    y = 5
    z = T.local_scalar("int32")
    @T.inline
    def bump(other):
        x += 1
        double(other)
    bump(y)
    bump(other=y)
    z = x + y
    B[0], B[1], B[2] = x, y, z
)",
     "3 20 23"},
    {"AllReduceOnAReductionAxis", R"(
@T.prim_func
def main(B: T.Buffer(2, "int32")):
    R = T.alloc_buffer(1, "int32", scope="local")
    for i in T.thread_binding(2, "blockIdx.x"):
        for k in T.thread_binding(8, "threadIdx.x"):
            with T.block("sum"):
                vi, vk = T.axis.remap("SR", [i, k])
                T.attr(T.comm_reducer(lambda a, b: a + b, [0]), "reduce_scope", 0)
                T.tvm_thread_allreduce(T.uint32(1), vi + vk, True, R[0], k)
            if k == 0:
                B[i] = R[0]
)",
     "28 36"},
    {"AHandleIsPassedOn", R"(
@T.prim_func
def fill(x: T.handle) -> None:
    X = T.match_buffer(x, [2], "int32")
    for i in T.serial(2, unroll=True):
        X[i] = (i - 4) / 2

@T.prim_func
def main(a: T.handle):
    A = T.match_buffer(a, [2], "int32")
    T.call_tir(fill, a)
)",
     "-2 -1"},
    {"AMethodOfATestClass", R"(
class TestSomething(Base):
    def before(A: T.Buffer(3, "int32")):
        View = T.decl_buffer(1, "int32", data=A.data, byte_offset=8)
        View[0] = getattr(T, "int32")(7)
)",
     "0 0 7"},
    {"AFactory", R"(
def make(n, dtype="int32"):
    @T.prim_func
    def main(A: T.Buffer((n,), dtype)):
        for *outer, last in T.grid(1, *A.shape):
            A[last] = last + len(outer)
    return main

kernel = make(3)
)",
     "1 2 3"},
};

class ScriptsTest : public testing::TestWithParam<Script> {
 protected:
  static Backends& backends() {
    static Backends& shared = *new Backends;
    return shared;
  }
};

TEST_P(ScriptsTest, MeansTheSameEverywhere) {
  const absl::StatusOr<Module> module = ReadScript(GetParam().text);
  ASSERT_EQ(MessageOf(module), "ok");
  backends().ExpectEverywhere(Must(SelectFunction(*module)), GetParam().expected);
}

TEST_P(ScriptsTest, PrintsAsWhatMeansTheSame) {
  const std::string printed = ToScript(Must(ReadScriptAsWritten(GetParam().text)));
  SCOPED_TRACE(printed);
  const absl::StatusOr<Module> again = ReadScriptAsWritten(printed);
  ASSERT_EQ(MessageOf(again), "ok");
  EXPECT_EQ(ToScript(*again), printed);
  EXPECT_EQ(Interpreted(Must(SelectFunction(Must(ReadScript(printed))))), GetParam().expected);
}

INSTANTIATE_TEST_SUITE_P(Suite, ScriptsTest, testing::ValuesIn(kScripts),
                         [](const auto& info) { return info.param.name; });

TEST_F(ScriptsTest, CallsCOnTheCpuAlone) {
  const PrimFunc func = Must(SelectFunction(Must(ReadScript(R"(
@T.prim_func
def main(A: T.Buffer((3, 2), "int32"), F: T.Buffer(1, "float32")):
    S = T.alloc_buffer((3, 2), "int32")
    for i in T.parallel(3):
        S[i, 0] = T.call_extern("int32", "atoi", "41") + i
        S[i, 1] = T.call_extern("int32", "abs", T.int8(-2))
        T.call_extern("handle", "memcpy", T.address_of(A[2 - i, 0]), T.address_of(S[i, 0]), T.int64(8))
    E = T.alloc_buffer(1, "int32")
    mantissa = T.call_extern("float32", "frexpf", T.float32(12), E.data)
    F[0] = mantissa + E[0]
)"))));
  constexpr std::string_view kExpected = "43 2 42 2 41 2 4.75";
  EXPECT_EQ(Interpreted(func), kExpected);
  for (const auto& [name, options] : backends().all())
    EXPECT_THAT(
        backends().Outcome(func, options),
        testing::HasSubstr(options.gpu ? "6:19: error: a C function can be called only on the CPU"
                                       : kExpected))
        << name;
}

}  // namespace
}  // namespace tenon
