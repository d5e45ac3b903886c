#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/lower.h"
#include "tenon/driver/verify.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/scalar.h"
#include "tenon/tests/backends.h"
#include "tenon/tests/fuzz/guarded_call.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/schedule/schedule.h"
#include "tenon/transforms/schedule/schedule_text.h"

namespace tenon {
namespace {

using testing::HasSubstr;

// Schedules that other compilers have got wrong, on every back end.
class SchedulesTest : public testing::Test {
 protected:
  static LowerOptions With(LowerOptions options, std::string steps) {
    options.schedule = [steps = std::move(steps)](Schedule& schedule) {
      return ApplyScheduleText(steps + "\nsch.offload_rest()", "test.schedule", schedule);
    };
    return options;
  }

  void ExpectResult(std::string_view script, const std::string& steps, std::string_view expected) {
    const PrimFunc func = Func(script);
    EXPECT_EQ(Interpreted(func), expected);
    for (const auto& [name, options] : backends_.all()) {
      if (options.auto_schedule)
        EXPECT_EQ(backends_.Outcome(func, With(options, steps)), expected) << name << steps;
    }
  }

  void ExpectRefusal(std::string_view script, const std::string& steps, std::string_view reason) {
    for (const auto& [name, options] : backends_.all())
      EXPECT_THAT(backends_.Outcome(Func(script), With(options, steps)), HasSubstr(reason))
          << name << steps;
  }

  // Each run is between guard bands, and is compared with the interpreter's.
  void ExpectAgreement(std::string_view script, const std::string& steps,
                       const std::vector<int64_t>& sizes = {0}) {
    const PrimFunc func = Func(script);
    for (const auto& [name, options] : backends_.all()) {
      if (!options.auto_schedule) continue;
      const absl::StatusOr<Kernel> kernel = Compile(func, With(options, steps));
      ASSERT_EQ(MessageOf(kernel), "ok") << name;
      for (const int64_t n : sizes) {
        CallData::Given given;
        for (const Var& size : func.sizes)
          given.emplace(size.name(), Scalar::FromInt(size.type(), n));
        CallData call = Must(CallData::Prepare(func, std::move(given), /*seed=*/1));
        const Reference reference =
            Must(Reference::Run(func, call, {.on_gpu = options.gpu.has_value()}));
        ASSERT_EQ(MessageOf(fuzz::RunBetweenGuardBands(
                      *kernel, call, nullptr, options.gpu ? &backends_.vulkan() : nullptr)),
                  "ok");
        EXPECT_EQ(MessageOf(reference.Compare(call)), "ok") << name << " at " << n;
      }
    }
  }

  Backends backends_;
};

TEST_F(SchedulesTest, AVectorizedReductionAxisStillSums) {
  ExpectResult("def f(S: T.Buffer(())):\n S[()] = 0\n for k in range(16): S[()] += 1",
               "sch.vectorize(sch.get_loop('k'))", "16.0");
}

TEST_F(SchedulesTest, KeepingTheLatestIsNoReduction) {
  constexpr std::string_view kLatest = R"(
def f(S: T.Buffer((), "int32")):
    for a, b in T.grid(10, 10):
        with T.block("S"):
            k = T.axis.reduce(100, a * 10 + b)
            with T.init():
                S[()] = -1
            S[()] = k
)";
  const std::string loops = "a, b = sch.get_loops('S')\n";
  ExpectResult(kLatest, loops + "sch.split(b, [None, 3])", "99");
  ExpectRefusal(kLatest, loops + "sch.reorder(b, a)", "cannot reorder");
  ExpectRefusal(kLatest, loops + "sch.rfactor(b, 0)", "cannot factor");
  ExpectRefusal(kLatest, loops + "sch.parallel(a)", "cannot parallelize");
  ExpectRefusal("def f(S: T.Buffer((), 'int32')):\n for k in T.parallel(100): S[()] = k", "",
                "k = 0 and k = 1 both touch S[()]");
}

TEST_F(SchedulesTest, AnAliasIsTheSameMemory) {
  ExpectRefusal(R"(
def f(A: T.Buffer(9, "int32")):
    with T.block():
        Next = T.match_buffer(A[1:9], (8,))
        for i in T.vectorized(8):
            Next[i] = A[i] + 1
)",
                "", "both touch A[1]");
}

TEST_F(SchedulesTest, ARowSumIsNotInlined) {
  ExpectRefusal(R"(
def f(A: T.Buffer((4, 4)), B: T.Buffer(4)):
    S = T.alloc_buffer(4)
    for i in range(4):
        S[i] = 0
        for k in range(4):
            S[i] += A[i, k]
    for j in range(4):
        B[j] = S[j] * 2
)",
                "sch.compute_inline('S')", "it is a reduction");
}

TEST_F(SchedulesTest, TwoStagesSplitByThreeAndByEight) {
  constexpr std::string_view kCopy = R"(
def f(A: T.Buffer(20), B: T.Buffer(20)):
    S = T.alloc_buffer(20)
    for i in range(20):
        S[i] = A[i]
    for j in range(20):
        B[j] = S[j]
)";
  const std::string splits =
      "i = sch.split(sch.get_loop('i'), [None, 3])\nj = sch.split(sch.get_loop('j'), [None, 8])\n";
  ExpectAgreement(kCopy, splits + "sch.compute_at('S', j[0])");
  ExpectAgreement(kCopy, splits + "sch.reverse_compute_at('B', i[0])");
}

TEST_F(SchedulesTest, EitherPartOfASplitSumCanBeFactored) {
  for (const char* part : {"0", "1"}) {
    ExpectResult(
        "def f(S: T.Buffer((), 'int32')):\n S[()] = 0\n for k in range(10): S[()] += k + 1",
        absl::StrCat("sch.rfactor(sch.split(sch.get_loop('k'), [None, 4])[", part, "], 0)"), "55");
  }
}

TEST_F(SchedulesTest, AnInnerFactorMayExceedItsLoop) {
  ExpectResult(
      "def f(A: T.Buffer(12, 'int32')):\n for z in range(12): A[z] = 0\n for i in range(12): A[i] "
      "+= 1",
      "sch.split(sch.split(sch.get_loop('i'), [None, 3])[1], [None, 5])",
      "1 1 1 1 1 1 1 1 1 1 1 1");
}

TEST_F(SchedulesTest, AConsumerUnderASplitOfARunTimeLength) {
  ExpectAgreement(R"(
def f(a: T.handle, b: T.handle):
    n = T.int32()
    A = T.match_buffer(a, n)
    B = T.match_buffer(b, n)
    First = T.alloc_buffer(n)
    Middle = T.alloc_buffer(n)
    for i in range(n):
        First[i] = A[i] + 1
    for j in range(n):
        Middle[j] = First[j] * 2
    for k in range(n):
        B[k] = Middle[k] + 3
)",
                  "sch.reverse_compute_at('B', sch.split(sch.get_loop('j'), [None, 4])[0])",
                  {0, 1, 7, 8});
}

TEST_F(SchedulesTest, AProducerAtAVectorizedLoopOfThirteen) {
  ExpectAgreement(R"(
def f(A: T.Buffer(14), B: T.Buffer(13)):
    S = T.alloc_buffer(14)
    for i in range(14):
        S[i] = A[i] * 2
    for j in range(13):
        B[j] = S[j] + S[j + 1]
)",
                  "sch.vectorize(sch.get_loop('j'))\nsch.compute_at('S', sch.get_loop('j'))");
}

TEST_F(SchedulesTest, AProductInSharedTilesThatDoNotDivide) {
  ExpectAgreement(R"(
def f(a: T.handle, B: T.Buffer((21, 19)), c: T.handle):
    n = T.int32()
    A = T.match_buffer(a, (n, 21))
    C = T.match_buffer(c, (n, 19))
    for i, j, k in T.grid(n, 19, 21):
        with T.block("C"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                C[vi, vj] = 0
            C[vi, vj] += A[vi, vk] * B[vk, vj]
)",
                  R"(
i, j, k = sch.get_loops("C")
i0, i1, i2, i3 = sch.split(i, [None, 2, 4, 2])
j0, j1, j2, j3 = sch.split(j, [None, 1, 4, 2])
k0, k1 = sch.split(k, [None, 8])
sch.reorder(i0, j0, i1, j1, i2, j2, k0, k1, i3, j3)
sch.bind(sch.fuse(i0, j0), "blockIdx.x")
sch.bind(sch.fuse(i1, j1), "vthread.x")
threads = sch.fuse(i2, j2)
sch.bind(threads, "threadIdx.x")
sch.reverse_compute_at(sch.cache_write("C", 0, "local"), threads, preserve_unit_loops=True)
a = sch.cache_read("C", "A", "shared")
sch.compute_at(a, k0, preserve_unit_loops=True)
_, t, lanes = sch.split(sch.fuse(*sch.get_loops(a)[-2:]), [None, 16, 2])
sch.bind(t, "threadIdx.x")
sch.vectorize(lanes)
sch.storage_align(a, 0, -2, 8, 1)
b = sch.cache_read("C", "B", "shared")
sch.compute_at(b, k0, preserve_unit_loops=True)
_, t = sch.split(sch.fuse(*sch.get_loops(b)[-2:]), [None, 16])
sch.bind(t, "threadIdx.x")
sch.double_buffer(b)
sch.decompose_reduction("C", k0)
)",
                  {0, 1, 16, 37});
}

TEST_F(SchedulesTest, AnIndexFromDataIsCheckedWhateverTheSchedule) {
  constexpr std::string_view kGather = R"(
def f(A: T.Buffer(8), B: T.Buffer(8)):
    Index = T.alloc_buffer(8, "int32")
    for z in range(8):
        Index[z] = z + 1
    for i in range(8):
        B[i] = A[Index[i]]
)";
  for (const char* step : {"", "sch.parallel(i)", "sch.vectorize(i)", "sch.bind(i, 'threadIdx.x')"})
    ExpectRefusal(kGather, absl::StrCat("i = sch.get_loop('i')\n", step),
                  "A[Index[i]] is out of bounds: the index is 8, and the extent is 8");
}

TEST_F(SchedulesTest, ThreadsReduceWhatEachHasComputedForItself) {
  ExpectAgreement(R"(
def f(A: T.Buffer((3, 45), "int32"), S: T.Buffer(3, "int32")):
    for i in range(3):
        S[i] = 0
        for k in range(45):
            S[i] += A[i, k]
)",
                  R"(
i, k = sch.get_loops("S")
_, lane = sch.split(k, [None, 8])
partial = sch.rfactor(lane, 0)
i, lane = sch.get_loops("S")
sch.bind(i, "blockIdx.x")
sch.bind(lane, "threadIdx.x")
sch.compute_at(partial, lane)
)");
}

TEST_F(SchedulesTest, ThreadsTakeTurnsAtAnArgmax) {
  constexpr std::string_view kArgmax = R"(
def f(A: T.Buffer((3, 21), "int32"), Best: T.Buffer(3, "int32"), At: T.Buffer(3, "int64")):
    for i, k in T.grid(3, 21):
        with T.block("argmax"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                Best[vi] = -1
                At[vi] = -1
            better = A[vi, vk] % 4 > Best[vi]
            Best[vi] = T.Select(better, A[vi, vk] % 4, Best[vi])
            At[vi] = T.Select(better, vk, At[vi])
)";
  const std::string split = "outer, inner = sch.split(sch.get_loop('k'), [None, 8])\n";
  ExpectAgreement(kArgmax, split + "sch.bind(inner, 'threadIdx.x')");
  ExpectRefusal(kArgmax, split + "sch.bind(outer, 'threadIdx.x')", "cannot bind");
}

// The steps' proof that the threads are independent has to last, though one thread has work ahead
// of them.
TEST_F(SchedulesTest, ThreadsThatTheStepsAcceptedAreNotRefusedLater) {
  ExpectAgreement(R"(
def f(A: T.Buffer(("m", "m"), "int32"), Out: T.Buffer(("m",), "int32")):
    for i in range(A.shape[0]):
        Out[i] = 1
        for k in range(A.shape[0]): Out[i] += A[i, k]
)",
                  R"(
sums = sch.get_block("Out")
i, k = sch.get_loops(sums)
rows, row = sch.split(i, factors=[None, 5], tail="shorten")
sch.cache_write(sums, "Out", "shared")
store = sch.cache_write(sums, "Out_shared", "global")
sch.reverse_compute_at(store, row)
sch.compute_at(sums, rows)
workgroups, threads = sch.split(rows, factors=[None, 4])
sch.bind(workgroups, "blockIdx.x")
sch.bind(threads, "threadIdx.x")
tile = sch.cache_read(store, "Out_shared_global", "shared")
sch.compute_at(tile, row, preserve_unit_loops=True)
_, _, _, elements = sch.get_loops(tile)
strips, _ = sch.split(elements, factors=[None, 8])
sch.compute_at(sch.cache_read(sums, "A", "global"), workgroups)
sch.reverse_compute_at(sch.cache_write(tile, "Out_shared_global_shared", "global"), strips)
)",
                  {16, 43});
}

TEST_F(SchedulesTest, AMaskedLoadOfWhatWasJustStoredKeepsItsLanes) {
  ExpectAgreement(R"(
def f(In: T.Buffer(7, "uint16"), Out: T.Buffer(1, "uint16")):
    Out[0] = 65000
    for k in range(7): Out[0] = T.min(In[k] * In[k], Out[0])
)",
                  R"(
k = sch.get_loop("k")
clear, combine = sch.split_accumulator(sch.get_child_blocks(k)[0], k)
sch.vectorize(sch.split(sch.get_loops(clear)[0], [None, 8])[1])
sch.vectorize(sch.split(k, [None, 8])[1])
)");
}

TEST_F(SchedulesTest, AnInitUnderAFusedSymbolicLoopTakesLittleMemory) {
  ExpectAgreement(R"(
def f(A: T.Buffer(16), b: T.handle):
    n = T.int32()
    B = T.match_buffer(b, (16, n))
    for i, j in T.grid(16, n):
        B[i, j] = 0
        for k in range(16): B[i, j] += A[i]
)",
                  R"(
i, j, k = sch.get_loops("B")
sch.compute_at(sch.cache_read("B", "A", "global"), k)
outer, inner = sch.split(sch.fuse(i, j), [None, 8])
sch.reorder(k, inner)
)",
                  {0, 4});
}

TEST_F(SchedulesTest, AVectorThatIsFilledLaneByLaneStartsWithNoneDefined) {
  ExpectAgreement(R"(
def f(a: T.handle, X: T.Buffer(4, "int32"), Out: T.Buffer(4, "int32")):
    n = T.int32()
    A = T.match_buffer(a, (n,), "int32")
    S = T.alloc_buffer(4, "int32")
    for i in range(4):
        S[i] = 0
        for k, r in T.grid(6, n): S[i] += X[0] * X[1]
    for j in range(4): Out[j] = X[j] // S[j]
)",
                  R"(
sch.vectorize(sch.get_loop("j"))
i, k, r = sch.get_loops("S")
sch.decompose_reduction("S", k)
sch.unroll(i)
sch.reindex("S", "S")
)",
                  {0, 4});
}

}  // namespace
}  // namespace tenon
