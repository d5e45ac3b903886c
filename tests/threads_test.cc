#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/call.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/backends.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// GPU programs mean the same in the interpreter, on the CPU and on Vulkan.

using testing::AllOf;
using testing::HasSubstr;

std::string Repeated(std::string_view text, int count) {
  return absl::StrJoin(std::vector(count, text), " ");
}

struct Program {
  const char* name;
  const char* script;
  std::string
      expected;  // Empty where the interpreter's results on random inputs are the reference.
};

std::vector<Program> Programs() {
  return {
      {"RepeatedGroupSum", R"(
def f(Out: T.Buffer(128, "int32")):
    for t in threads(128):
        Sum = T.alloc_buffer((), "int32", scope="shared")
        Out[t] = 0
        for r in range(1, 101):
            for k in threads(128):
                with T.block():
                    vk = T.axis.reduce(128, k)
                    with T.init():
                        Sum[()] = 0
                    Sum[()] += r
            Out[t] += Sum[()]
)",
       Repeated("646400", 128)},
      {"RepeatedTreeByHand", R"(
def f(Out: T.Buffer(128, "int32")):
    t = T.launch_thread("threadIdx.x", 128)
    S = T.decl_buffer((128,), "int32", scope="shared")
    total = T.decl_buffer((1,), "int32", scope="local")
    total[0] = 0
    for r in range(1, 101):
        S[t] = r
        for level in range(7):
            half = 64 >> level
            if t < half:
                S[t] += S[t + half]
        total[0] += S[0]
    Out[t] = total[0]
)",
       Repeated("646400", 128)},
      {"BarrierInsideAGuard", R"(
def f(Wrong: T.Buffer((), "int32"), Out: T.Buffer(2, "int32")):
    S = T.alloc_buffer((40,), "int32", scope="shared")
    Wrong[()] = 0
    for t in threads(64):
        if t < 40:
            S[t] = t
            T.tvm_storage_sync("shared")
            seen = S[39 - t]
            Wrong[()] += seen != 39 - t
            if t < 2:
                Out[t] = seen
)",
       "0 39 38"},
      {"MaximumOnSevenThreads", R"(
def f(M: T.Buffer(())):
    for k in threads(7):
        with T.block():
            vk = T.axis.reduce(7, k)
            with T.init():
                M[()] = T.min_value("float32")
            M[()] = T.max(M[()], -1 - vk)
)",
       "-1.0"},
      {"SumOnFortyThreads",
       "def f(S: T.Buffer((), 'int8')):\n S[()] = 0\n for k in threads(40): S[()] += k + 1", "52"},
      {"WideSumOnFortyThreads",
       "def f(S: T.Buffer((), 'int32')):\n S[()] = 0\n for k in threads(40): S[()] += k + 1",
       "820"},
      {"ColumnMaxima", R"(
def f(M: T.Buffer(3, "int32"), Fused: T.Buffer(3, "int32")):
    for i in T.thread_binding(8, "threadIdx.y"):
        for j in threads(3):
            with T.block():
                vi, vj = T.axis.remap("RS", [i, j])
                with T.init():
                    M[vj] = -1
                M[vj] = T.max(M[vj], vi * 3 + vj)
    Fused[0:3] = 0
    for t in threads(24):
        Fused[t % 3] = T.max(Fused[t % 3], t)
)",
       "21 22 23 21 22 23"},
      {"NanJustPastTheInput", R"(
def f(S: T.Buffer(())):
    In = T.alloc_buffer((32,))
    for i in range(32):
        In[i] = T.Select(i < 20, 1.0, T.float32("nan"))
    for k in threads(32):
        with T.block():
            vk = T.axis.reduce(20, k)
            T.where(k < 20)
            with T.init():
                S[()] = 0
            S[()] += In[vk]
)",
       "20.0"},
      {"HalvesByThrees", R"(
def f(A: T.Buffer(6, "float16"), B: T.Buffer(6)):
    H = T.alloc_buffer((6,), "float16", scope="shared")
    F = T.alloc_buffer((6,), scope="shared")
    for t in threads(2):
        for i in T.vectorized(3):
            H[t * 3 + i] = t * 3 + i + 0.5
            F[t * 3 + i] = i
        for i in T.vectorized(3):
            A[t * 3 + i] = H[3 - t * 3 + i]
            B[t * 3 + i] = F[5 - t * 3 - i]
)",
       "3.5 4.5 5.5 0.5 1.5 2.5 2.0 1.0 0.0 2.0 1.0 0.0"},
      {"BranchingWhileCondition", R"(
def f(A: T.Buffer(4, "int32")):
    for t in threads(4):
        if t % 2 == 0:
            A[t] = t
        else:
            A[t] = 10 - t
        while T.if_then_else(A[t] < 5, A[t] >= 0, A[t] % 4 != 0 and A[t] < 99):
            A[t] += 1
)",
       "8 12 8 8"},
      {"ThreadsLeaveALoopAtDifferentTimes", R"(
def f(A: T.Buffer(5, "int32")):
    for t in threads(5):
        S = T.alloc_buffer((5,), "int32", scope="shared")
        S[t] = 1
        for step in range(t):
            left = S[t - 1]
            S[t] += left
        while S[t] < 9:
            right = S[(t + 1) % 5]
            S[t] += right
        A[t] = S[t]
)",
       ""},
      {"ThreadsTalkThroughAnArgument", R"(
def f(A: T.Buffer((3, 50), "int32"), B: T.Buffer((3, 50), "int32")):
    for b in blocks(3):
        for t in threads(50):
            A[b, t] *= 2
            B[b, t] = A[b, 49 - t]
)",
       ""},
      {"WorkBetweenThreadLoops", R"(
def f(A: T.Buffer((3, 100), "int32"), Calls: T.Buffer(3, "int32")):
    for b in blocks(3):
        Row = T.alloc_buffer((100,), "int32")
        Calls[b] += 1
        for t in threads(32):
            for i in threads(100):
                Row[i] = A[b, i]
        first = Row[0]
        for t in threads(100):
            A[b, t] = Row[99 - t] - first
)",
       ""},
      {"ARowForEachThreadOfOneAxis", R"(
def f(A: T.Buffer((4, 9), "int32")):
    for y in T.thread_binding(4, "threadIdx.y"):
        Row = T.alloc_buffer((9,), "int32")
        for x in threads(9):
            Row[x] = A[y, x]
        for x in threads(9):
            A[y, x] = Row[8 - x]
)",
       ""},
      {"ThreadsOutsideWorkgroups", R"(
def f(a: T.handle):
    n = T.int32()
    A = T.match_buffer(a, (n, n, 5), "int32")
    for t in threads(5):
        for i in blocks(n):
            for j in T.thread_binding(i + 1, "blockIdx.y"):
                A[i, j, t] += i - j
)",
       ""},
      {"TiledProduct", R"(
def f(a: T.handle, B: T.Buffer((40, 48)), c: T.handle):
    m = T.int64()
    A = T.match_buffer(a, (m, 40))
    C = T.match_buffer(c, (m, 48))
    As = T.alloc_buffer((m, 40), scope="shared")
    Bs = T.alloc_buffer((40, 48), scope="shared")
    Acc = T.alloc_buffer((m, 48), scope="local")
    for b in blocks((m + 7) // 8 * 3):
        for v in T.thread_binding(2, "vthread.x"):
            for t in threads(16):
                for k0 in range(5):
                    for r in range(4):
                        for u in threads(16):
                            with T.block("As"):
                                i = T.axis.spatial(m, b // 3 * 8 + (r * 16 + u) // 8)
                                k = T.axis.spatial(40, k0 * 8 + (r * 16 + u) % 8)
                                T.where(b // 3 * 8 + (r * 16 + u) // 8 < m)
                                As[i, k] = A[i, k]
                    for r in range(2):
                        for u in threads(16):
                            for w in T.vectorized(4):
                                with T.block("Bs"):
                                    k = T.axis.spatial(40, k0 * 8 + (r * 64 + u * 4 + w) // 16)
                                    j = T.axis.spatial(48, b % 3 * 16 + (r * 64 + u * 4 + w) % 16)
                                    Bs[k, j] = B[k, j]
                    for k1, i1, j1 in T.grid(8, 2, 2):
                        with T.block("C"):
                            i = T.axis.spatial(m, b // 3 * 8 + t // 4 * 2 + i1)
                            j = T.axis.spatial(48, b % 3 * 16 + v * 8 + t % 4 * 2 + j1)
                            k = T.axis.reduce(40, k0 * 8 + k1)
                            T.where(b // 3 * 8 + t // 4 * 2 + i1 < m)
                            with T.init():
                                Acc[i, j] = 0
                            Acc[i, j] += As[i, k] * Bs[k, j]
                for i1, j1 in T.grid(2, 2):
                    with T.block("out"):
                        i = T.axis.spatial(m, b // 3 * 8 + t // 4 * 2 + i1)
                        j = T.axis.spatial(48, b % 3 * 16 + v * 8 + t % 4 * 2 + j1)
                        T.where(b // 3 * 8 + t // 4 * 2 + i1 < m)
                        C[i, j] = Acc[i, j]
)",
       ""},
      {"VirtualThreadsShareMemory", R"(
def f(A: T.Buffer(24, "int32"), Count: T.Buffer((), "int32")):
    S = T.alloc_buffer((24,), "int32", scope="shared")
    for v in T.thread_binding(3, "vthread"):
        for t in threads(8):
            mine = A[v * 8 + t]
            if mine > 0:
                S[v * 8 + t] = mine
            else:
                S[v * 8 + t] = v
            A[v * 8 + t] = S[23 - v * 8 - t] - mine
            Count[()] += 1
)",
       ""},
      {"AlreadyLowered", R"(
def f(A: T.Buffer((6, 32)), B: T.Buffer((6, 32))):
    b = T.launch_thread("blockIdx.x", 6)
    sum_data = T.allocate([1], "float32", "local")
    tile_data = T.allocate([32], "float32", "shared")
    T.attr(tile_data, "volatile_scope", 1)
    t = T.launch_thread("threadIdx.x", 8)
    Sum = T.Buffer((1,), data=sum_data, scope="local")
    Tile = T.Buffer((32,), data=tile_data, scope="shared")
    Flat = T.Buffer((192,), data=A.data)
    Tile[t * 4:t * 4 + 4] = Flat[b * 32 + t * 4:b * 32 + t * 4 + 4]
    Sum[0] = 0
    for i in range(4):
        Sum[0] += Tile[i * 8 + t]
        T.store(B.data, b * 32 + i * 8 + t, Sum[0])
)",
       ""},
      {"SoftmaxOnAWorkgroupARow", R"(
def f(A: T.Buffer((3, 77)), B: T.Buffer((3, 77))):
    Max = T.alloc_buffer((3,), scope="shared")
    Sum = T.alloc_buffer((3,), scope="local")
    for i in blocks(3):
        for k0 in range(4):
            for k1 in threads(24):
                with T.block("max"):
                    vi = T.axis.spatial(3, i)
                    vk = T.axis.reduce(77, k0 * 24 + k1)
                    T.where(k0 * 24 + k1 < 77)
                    with T.init():
                        Max[vi] = T.min_value("float32")
                    Max[vi] = T.max(Max[vi], A[vi, vk])
        for k1 in threads(11):
            for k0 in range(7):
                with T.block("sum"):
                    vi = T.axis.spatial(3, i)
                    vk = T.axis.reduce(77, k0 * 11 + k1)
                    with T.init():
                        Sum[vi] = 0
                    Sum[vi] += T.exp(A[vi, vk] - Max[vi])
        for j in threads(77):
            B[i, j] = T.exp(A[i, j] - Max[i]) / Sum[i]
)",
       ""},
      {"ReducersOfAnyShape", R"(
def f(A: T.Buffer((3, 9), "int32"), Sums: T.Buffer(3, "int32"), Squares: T.Buffer(3, "int32"), Best: T.Buffer((3, 2), "int32"), Hash: T.Buffer(3, "int32")):
    for i in blocks(3):
        for k in threads(9):
            with T.block("moments"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    Sums[vi] += 1
                    Squares[vi] = 0
                total = Sums[vi] + A[vi, vk]
                squares = Squares[vi] + A[vi, vk] * A[vi, vk]
                Sums[vi] = total
                Squares[vi] = squares
        for k in threads(9):
            with T.block("argmax"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    Best[vi, 0:2] = -1000
                is_better = A[vi, vk] > Best[vi, 1]
                if is_better:
                    Best[vi, 0] = vk
                    Best[vi, 1] = A[vi, vk]
        for k in threads(9):
            Hash[i] = Hash[i] * 31 ^ A[i, k]
)",
       ""},
      {"EachThreadsWholeUpdateCounts", R"(
def f(S: T.Buffer(2, "int32")):
    for k in threads(40):
        with T.block():
            vk = T.axis.reduce(40, k)
            with T.init():
                S[0:2] = 0
            total = S[0] + vk + 1
            count = S[1] + 1
            S[0] = total
            S[1] = count
)",
       "820 40"},
      {"ReductionsInLoopsOfDifferentLengths", R"(
def f(A: T.Buffer((6, 6), "int32"), S: T.Buffer(6, "int32"), Pairs: T.Buffer(3, "int32"), Slots: T.Buffer((), "int64")):
    for y in T.thread_binding(2, "threadIdx.y"):
        for t in threads(6):
            for j in range(t + 1):
                S[j] += A[t, j]
            for k in range(2):
                if k == y:
                    Pairs[y // 2] += A[k, t]
            if t % 2 == 0 and y == 0:
                S[t] = 1
                old = T.atomic_add(Slots[()], 2)
                seen = S[4 - t]
                S[t + 1] = seen + old * 0
)",
       ""},
      {"OverlappingFetchesOfTheSameValues", R"(
def f(A: T.Buffer(10, "int32"), B: T.Buffer(8, "int32")):
    S = T.alloc_buffer((10,), "int32", scope="shared")
    for y in T.thread_binding(2, "threadIdx.y"):
        for t in threads(6):
            S[y * 4 + t] = A[y * 4 + t]
            if t < 4:
                B[y * 4 + t] = S[y * 4 + t] + S[y * 4 + t + 2]
)",
       ""},
      {"OneKernelWritesWhatTheNextReads", R"(
def f(A: T.Buffer(16, "int32")):
    S = T.alloc_buffer((16,), "int32", scope="shared")
    for t in threads(16):
        S[t] = A[t]
    for t in threads(16):
        A[t] = S[15 - t]
)",
       ""},
      {"VouchingKeepsTheBarriers", R"(
def f(A: T.Buffer(64, "int32")):
    for t in T.thread_binding(64, "threadIdx.x", annotations={"tenon.independent": True}):
        for step in T.unroll(8):
            S = T.alloc_buffer((2048,), "int32", scope="shared")
            S[(t ^ step) * 32] = A[t]
            A[t] = S[(63 - t) * 32]
)",
       ""},
      {"SumAcrossWorkgroups", R"(
def f(A: T.Buffer((9, 33)), S: T.Buffer(()), Least: T.Buffer((), "int64")):
    for b in blocks(9):
        for t in threads(33):
            for k in range(t % 3):
                S[()] += A[b, t]
            Least[()] = T.min(Least[()], T.int64(A[b, t] * 1e12))
)",
       ""},
      {"Atomics", R"(
def f(Bins: T.Buffer(3, "int32"), Total: T.Buffer(()), Starts: T.Buffer((), "uint32")):
    Next = T.alloc_buffer((), "uint32")
    Next[()] = 0
    Bins[0:3] = 0
    Total[()] = 0
    Starts[()] = 0
    for b in blocks(4):
        Most = T.alloc_buffer((), scope="shared")
        Most[()] = -1
        start = T.atomic_add(Next[()], 10)
        for t in threads(10):
            T.atomic_add(T.address_of(Bins[t % 3]), b)
            T.atomic_max(Most[()], t + 0.5)
            T.atomic_add(Total[()], Most[()])
        T.atomic_add(Starts[()], start)
)",
       "24 18 18 380.0 60"},
      {"TheHostReadsWhatDecidesItsPath", R"(
def f(A: T.Buffer(1000, "int32"), Rounds: T.Buffer((), "int32")):
    Rounds[()] = 0
    for i in range(1000):
        A[i] = i
    while A[999] > 1:
        count = Rounds[()] + 990
        Half = T.alloc_buffer((count + 10,), "int32")
        for i in range(1000):
            Half[i] = A[i] // 2
        for i in range(1000):
            A[i] = Half[i]
        Rounds[()] += 1
)",
       ""},
      {"LargeTemporariesOfEachThread", R"(
def f(a: T.handle, B: T.Buffer(40, "int32")):
    n = T.int32()
    A = T.match_buffer(a, (40, n), "int32")
    for i in range(40):
        Long = T.alloc_buffer((2000,), "int32")
        Copy = T.alloc_buffer((n,), "int32")
        for j in range(n):
            Copy[j] = A[i, j]
        for j in range(3):
            Long[j * 999] = i + j
        for j in range(n):
            A[i, j] = Copy[n - 1 - j]
        B[i] = Long[i % 3 * 999]
)",
       ""},
  };
}

using ThreadsTest = testing::TestWithParam<Program>;

TEST_P(ThreadsTest, AgreeEverywhere) {
  const PrimFunc func = GpuFunc(GetParam().script);
  GetParam().expected.empty() ? Backends().ExpectAgreement(func)
                              : Backends().ExpectEverywhere(func, GetParam().expected);
}

TEST_P(ThreadsTest, EveryPassKeepsTheMeaning) {
  const PrimFunc func = GpuFunc(GetParam().script);

  for (const std::optional<GpuDescription>& gpu :
       {BuiltInGpu("nvidia"), std::optional<GpuDescription>()}) {
    Stmt checked;
    const auto check = [&](std::string_view pass, const PrimFunc& result) {
      SCOPED_TRACE(pass);
      if (std::exchange(checked, result.body) != result.body && !HasFailure())
        ExpectSameMeaning(func, result);
    };
    CompileLog log;
    EXPECT_EQ(MessageOf(Lower(func, {.after_pass = check, .gpu = gpu}, log)), "ok");
  }
}

INSTANTIATE_TEST_SUITE_P(Suite, ThreadsTest, testing::ValuesIn(Programs()),
                         [](const auto& test) { return test.param.name; });

TEST(DeviceLimitsTest, FortyScalarsAllArrive) {
  std::string parameters;
  std::string body;
  for (int i = 0; i < 40; ++i) {
    absl::StrAppend(&parameters, ", s", i, i % 2 == 0 ? ": T.int32" : ": T.int64");
    absl::StrAppend(&body, " Out[", i, ", Out[0, 0] * 0] = s", i, " + Out[0, 0] * 0\n");
  }
  CallData::Given given;
  for (int i = 1; i < 40; i += 2)
    given.emplace(absl::StrCat("s", i), Scalar::FromInt(kInt64, -(int64_t{i} << 40) - i));
  Backends().ExpectAgreement(
      Func(absl::StrCat("def f(Out: T.Buffer((40, 1), 'int64')", parameters, "):\n", body)),
      std::move(given));
}

TEST(DeviceLimitsTest, ScalarsOfEveryTypeArrive) {
  Backends().ExpectAgreement(Func(R"(
def f(Out: T.Buffer((2, 7), "float64"), a: T.bool, b: T.int8, c: T.float64, d: T.uint16, e: T.float16, g: T.bfloat16, h: T.float32):
    for i in range(2):
        Out[i, 0] = a != (i == 0); Out[i, 1] = b * T.int8(i); Out[i, 2] = c * i; Out[i, 3] = d * T.uint16(i)
        Out[i, 4] = e * i; Out[i, 5] = g * i; Out[i, 6] = h * i
)"));
}

TEST(DeviceLimitsTest, SeventyThousandWorkgroupsAllRun) {
  Backends backends;
  for (const char* axis : {"blockIdx.x", "blockIdx.y", "blockIdx.z"}) {
    backends.ExpectAgreement(Func(
        "def f(A: T.Buffer(70000, 'int32')):\n for b in T.thread_binding(70000, AXIS): A[b] += b",
        {{"AXIS", axis}}));
  }
}

TEST(DeviceLimitsTest, OneWordTooMuchSharedMemoryIsAnErrorWithBothSizes) {
  Backends backends;
  const int64_t bytes = backends.vulkan().gpu().max_shared_bytes;
  const auto outcome = [&](int64_t words) {
    return backends.Outcome(GpuFunc(R"(
def f(Out: T.Buffer(2, "int32")):
    S = T.alloc_buffer((WORDS,), "int32", scope="shared")
    for t in threads(2):
        S[t * (WORDS - 1)] = t
        Out[t] = S[(1 - t) * (WORDS - 1)]
)",
                                    {{"WORDS", absl::StrCat(words)}}),
                            backends.OnVulkan());
  };
  EXPECT_EQ(outcome(bytes / 4), "1 0");
  EXPECT_THAT(outcome(bytes / 4 + 1),
              AllOf(HasSubstr(absl::StrCat("test.tir:3:9: error: this kernel needs ", bytes + 4,
                                           " bytes of shared memory")),
                    HasSubstr(absl::StrCat("allows ", bytes))));
}

TEST(DeviceLimitsTest, AnUnboundAddWithNoScheduleIsOneError) {
  Backends backends;
  LowerOptions unscheduled = backends.OnVulkan();
  unscheduled.auto_schedule = false;
  const std::string error =
      backends.Outcome(Func("def f(A: T.Buffer(100), B: T.Buffer(100), C: T.Buffer(100)):\n for i "
                            "in range(100):\n  C[i] = A[i] + B[i]"),
                       unscheduled);
  EXPECT_THAT(error, AllOf(testing::StartsWith("test.tir:4:3: error: "),
                           HasSubstr("bind the loop over 'i'")));
  EXPECT_EQ(error.find("error: "), error.rfind("error: "));
}

TEST(DeviceLimitsTest, AFailedAssertionReachesTheHost) {
  Backends backends;
  for (const char* rest : {"A[t] = t", "A[t] = t; A[t + 64] = A[63 - t]",
                           "A[t] = 0\n  while A[63 - t] < 3:\n   A[t] += 1"}) {
    const PrimFunc func = GpuFunc(absl::StrCat(
        "def f(A: T.Buffer(128, 'int32')):\n for t in threads(64):\n  assert t != 37, 'not 37'\n  ",
        rest));
    ASSERT_THAT(Interpreted(func), testing::StartsWith("test.tir:4:3: error: not 37"));
    backends.ExpectEverywhere(func, Interpreted(func));
  }
}

TEST(DeviceLimitsTest, LongLoopsRunToTheirEnd) {
  Backends().ExpectEverywhere(Func(R"(
def f(S: T.Buffer((), "uint32")):
    S[()] = 1
    for i in range(200000):
        S[()] = S[()] * 3 + 1
)"),
                              "324055425");
}

TEST(DeviceLimitsTest, IndicesPastThirtyTwoBitsWorkOrAreRefused) {
  const PrimFunc func = Func(
      "def f(A: T.Buffer(3, 'int32'), n: T.int64):\n for i in range(n, n + 3): A[i - n] = i // 2 "
      "** 33");
  Backends backends;
  LowerOptions portable = backends.OnVulkan();
  portable.gpu = GpuDescription();
  for (const int64_t n : {int64_t{5}, (int64_t{1} << 33) - 1}) {
    CallData::Given given;
    given.emplace("n", Scalar::FromInt(kInt64, n));
    backends.ExpectAgreement(func, std::move(given));
  }
  CallData::Given bounds;
  bounds.emplace("a", Scalar::FromInt(kInt64, -(int64_t{1} << 40)));
  backends.ExpectAgreement(Func("def f(A: T.Buffer(2, 'int32'), a: T.int64, b: T.int64):\n for i "
                                "in range(2): A[i] = T.Select(i == 0, a, b) // 1000000"),
                           std::move(bounds));
  const PrimFunc compares =
      Func("def f(A: T.Buffer(3, 'int32'), n: T.int64):\n for i in range(3): A[i] = (n + i) % 7");
  CallData::Given given;
  given.emplace("n", Scalar::FromInt(kInt64, int64_t{1} << 33));
  CallData call = Must(CallData::Prepare(compares, std::move(given), 1));
  EXPECT_THAT(MessageOf(backends.Run(compares, portable, call)),
              HasSubstr("the indices need 64 bits"));
}

}  // namespace
}  // namespace tenon
