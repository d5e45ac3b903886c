#include "tenon/runtime/abi.h"

#include <pthread.h>
#include <sys/mman.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "dlpack/dlpack.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/interpreter/interpreter.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/semantics/argument.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

// Calls a function on the interpreter and on the CPU, which must say the same.
class BothTargets {
 public:
  explicit BothTargets(std::string_view script)
      : func_(Func(script)), kernel_(Must(Compile(func_, Must(HostOptions())))) {}

  std::string Call(const std::vector<Argument>& arguments, TenonContext* context = nullptr) const {
    std::string interpreted = MessageOf(Interpret(func_, arguments));
    EXPECT_EQ(MessageOf(kernel_.Run(arguments, context)), interpreted);
    return interpreted;
  }

 private:
  PrimFunc func_;
  Kernel kernel_;
};

class AbiTest : public testing::Test {
 protected:
  DLTensor View(int64_t* shape, size_t first) {
    return {memory_.data(), {kDLCPU, 0}, 2, kFloat32.ToDLPack(), shape, nullptr, first * 4};
  }

  const BothTargets copy_{R"(
def f(a: T.handle, b: T.handle):
    n = T.int32()
    A = T.match_buffer(a, (n + 1, 9))
    B = T.match_buffer(b, (n, 9))
    for i, j in T.grid(n, 9):
        B[i, j] = A[i + 1, j] + 1
)"};
  std::vector<float> memory_ = std::vector<float>(100);
  int64_t a_shape_[2] = {3, 9};
  int64_t b_shape_[2] = {2, 9};
};

TEST_F(AbiTest, HonoursOffsetsAndWritesNothingElse) {
  DLTensor a = View(a_shape_, 1);
  DLTensor b = View(b_shape_, 28);
  ASSERT_EQ(copy_.Call({&a, &b}), "ok");
  for (size_t i = 0; i < memory_.size(); ++i) EXPECT_EQ(memory_[i], i >= 28 && i < 46 ? 1 : 0) << i;
}

TEST_F(AbiTest, NamesTheArgumentBeforeWritingAnything) {
  int64_t wrong_shape[] = {4, 9};
  int64_t padded[] = {10, 1};
  const std::pair<std::function<void(DLTensor&)>, const char*> kFaults[] = {
      {[](DLTensor& t) { t.dtype.bits = 64; }, "must be float32, but is float64\n"},
      {[](DLTensor& t) { t.dtype = kBool.ToDLPack(); }, "must be float32, but is bool\n"},
      {[](DLTensor& t) { t.dtype = kUInt8.with_lanes(4).ToDLPack(); },
       "must be float32, but is uint8x4\n"},
      {[](DLTensor& t) { t.shape = nullptr; }, "its shape is null"},
      {[](DLTensor& t) { t.ndim = 1; }, "has 1 dimension(s), but must have 2"},
      {[](DLTensor& t) { t.device.device_type = kDLVulkan; }, "must be on the CPU"},
      {[&](DLTensor& t) { t.shape = wrong_shape; }, "dimension 0 is 4, but must be 2"},
      {[&](DLTensor& t) { t.strides = padded; }, "the stride of dimension 0 is 10, but must be 9"},
      {[](DLTensor& t) { t.byte_offset += 2; }, "its data is not aligned to 4 bytes"},
      {[](DLTensor& t) { t.data = nullptr; }, "its data pointer is null"},
      {[](DLTensor& t) { t.byte_offset = 104; }, "is written, and overlaps argument 'A'"},
  };
  for (const auto& [spoil, message] : kFaults) {
    DLTensor a = View(a_shape_, 0);
    DLTensor b = View(b_shape_, 50);
    spoil(b);
    EXPECT_THAT(copy_.Call({&a, &b}),
                HasSubstr(absl::StrCat("test.tir:5:9: error: argument 'B': ", message)));
    EXPECT_THAT(memory_, testing::Each(0));
  }
  EXPECT_THAT(copy_.Call({static_cast<DLTensor*>(nullptr), static_cast<DLTensor*>(nullptr)}),
              HasSubstr("'A': the tensor is null"));
}

TEST_F(AbiTest, AnEmptyTensorNeedsNoMemory) {
  a_shape_[0] = 1;
  b_shape_[0] = 0;
  int64_t any_strides[] = {77, 1};
  DLTensor a = View(a_shape_, 0);
  DLTensor b = View(b_shape_, 0);
  a.strides = any_strides;
  b.data = nullptr;
  EXPECT_EQ(copy_.Call({&a, &b}), "ok");
}

TEST_F(AbiTest, BindsSymbolicStrides) {
  const BothTargets mark(
      "def f(a: T.handle):\n s, t = T.int64(), T.int64()\n A = T.match_buffer(a, (2, 9), "
      "strides=(s, t))\n A[1, 2] += 1");
  int64_t strides[] = {1, 10};
  DLTensor a = View(b_shape_, 0);
  a.strides = strides;
  ASSERT_EQ(mark.Call({&a}), "ok");
  EXPECT_EQ(memory_[21], 2);
}

TEST_F(AbiTest, IndexesPastTwoGigabytes) {
  int64_t shape[] = {3, 1 << 30};
  const size_t bytes = size_t{3} << 30;
  auto* data = static_cast<char*>(mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  ASSERT_NE(data, MAP_FAILED);
  DLTensor a{data, {kDLCPU, 0}, 2, kInt8.ToDLPack(), shape, nullptr, 0};
  EXPECT_EQ(
      BothTargets(
          "def f(A: T.Buffer((3, 2 ** 30), 'int8')):\n for i, j in T.grid(3, 9): A[i, j] += i + j")
          .Call({&a}),
      "ok");
  EXPECT_EQ(data[2147483653], 14);
  munmap(data, bytes);
}

TEST_F(AbiTest, ManyScalarsAllArrive) {
  std::string params;
  std::string checks;
  std::vector<Argument> arguments;
  for (int i = 0; i < 40; ++i) {
    const DataType type = std::array{kInt32, kInt64, kFloat32, kInt8, kFloat16, kFloat64}[i % 6];
    absl::StrAppend(&params, "x", i, ": T.", type.name(), ", ");
    absl::StrAppend(&checks, " assert x", i, " == ", -i, "\n");
    arguments.emplace_back(Scalar::FromInt(type, -i));
  }
  EXPECT_EQ(BothTargets(absl::StrCat("def f(", params, "):\n", checks)).Call(arguments), "ok");
}

TEST_F(AbiTest, AFailureInAParallelLoopReleasesWhatWasAllocated) {
  const BothTargets failing(R"(
def f(A: T.Buffer((2, 9))):
    Big = T.alloc_buffer((100000,))
    for i in range(100000):
        Big[i] = i
    for i in T.parallel(2):
        assert Big[i] < 1, "100% wrong"
        A[i, 0] = 1
)");
  struct Counts {
    int allocated = 0;
    int released = 0;
  } counts;
  TenonContext context{.user_data = &counts};
  context.allocate = [](TenonContext* self, size_t bytes) {
    ++static_cast<Counts*>(self->user_data)->allocated;
    return std::aligned_alloc(TENON_ALLOCATION_ALIGNMENT, bytes);
  };
  context.release = [](TenonContext* self, void* memory) {
    ++static_cast<Counts*>(self->user_data)->released;
    std::free(memory);
  };
  DLTensor a = View(b_shape_, 0);
  EXPECT_THAT(failing.Call({&a}, &context), HasSubstr("test.tir:7:9: error: 100% wrong"));
  EXPECT_EQ(counts.allocated, 1);
  EXPECT_EQ(counts.released, 1);
}

TEST_F(AbiTest, AWrongTypeGetsAHint) {
  DLTensor a = View(a_shape_, 0);
  DLTensor b = View(b_shape_, 50);
  a.dtype = kFloat64.ToDLPack();
  EXPECT_THAT(copy_.Call({&a, &b}), HasSubstr("\nhint: convert it to float32"));
}

TEST_F(AbiTest, TheStrideOfADimensionOfOneIsIgnored) {
  const BothTargets add(R"(
def f(a: T.handle, b: T.handle):
    m, n, s, t = T.int32(), T.int32(), T.int32(), T.int32()
    A = T.match_buffer(a, (m, 9), strides=(s, 1))
    B = T.match_buffer(b, (n, 9), strides=(s, t))
    for i, j in T.grid(n, 9):
        B[i, j] = A[0, j] + 1
)");
  int64_t one_row[] = {1, 9};
  int64_t backwards[] = {-9, 1};
  int64_t padded[] = {10, 1};
  DLTensor a = View(one_row, 0);
  DLTensor b = View(b_shape_, 20);
  a.strides = backwards;
  b.strides = padded;
  EXPECT_EQ(add.Call({&a, &b}), "ok");
  EXPECT_EQ(memory_[29], 0);
  EXPECT_EQ(memory_[38], 1);
  b.strides = backwards;
  EXPECT_THAT(add.Call({&a, &b}), HasSubstr("is -9, but must be from 0"));
  b.shape = one_row;
  EXPECT_EQ(add.Call({&a, &b}), "ok");
}

TEST_F(AbiTest, FindsAnOverlapAmongManyArguments) {
  constexpr int kCount = 40;
  std::string script = "def f(";
  for (int n = 0; n < kCount; ++n) absl::StrAppend(&script, "A", n, ": T.Buffer((1, 2)), ");
  script += "):";
  // The odd ones are only read.
  for (int n = 0; n < kCount; n += 2)
    absl::StrAppend(&script, "\n A", n, "[0, 0] = A", n + 1, "[0, 1]");
  const BothTargets many(script);
  int64_t shape[] = {1, 2};
  const auto call_with = [&](int moved, int first) {
    std::vector<DLTensor> tensors;
    std::vector<Argument> arguments;
    tensors.reserve(kCount);
    arguments.reserve(kCount);
    for (int n = 0; n < kCount; ++n)
      arguments.emplace_back(
          &tensors.emplace_back(View(shape, n == moved ? first : n * 7 % kCount * 2)));
    return many.Call(arguments);
  };
  EXPECT_EQ(call_with(0, 0), "ok");
  for (int moved = 1; moved < kCount; ++moved) {
    // The argument 3 starts at element 42, and the argument 0 ends after element 1.
    EXPECT_THAT(
        call_with(moved, 42),
        HasSubstr(moved % 2 == 1
                      ? "ok"
                      : absl::StrCat("'A", moved, "': is written, and overlaps argument 'A3'")));
    EXPECT_THAT(call_with(moved, 1), HasSubstr("is written, and overlaps argument"));
  }
}

TEST_F(AbiTest, ACallFitsAStackOf64KiB) {
  std::string script = "def f(A: T.Buffer(4000)):";
  for (int n = 0; n < 8; ++n) {
    absl::SubstituteAndAppend(
        &script, "\n X$0 = T.decl_buffer(4000)\n for i in range(4000): X$0[i] = $1[3999 - i] + 1",
        n, n == 0 ? "A" : absl::StrCat("X", n - 1));
  }
  script +=
      "\n for i in range(4000): A[i] = X0[i] + X1[i] + X2[i] + X3[i] + X4[i] + X5[i] + X6[i] + "
      "X7[i]";
  LowerOptions options = Must(HostOptions());
  options.auto_schedule = false;
  const Kernel kernel = Must(Compile(Func(script), options));
  std::vector<float> values(4000);
  int64_t shape[] = {4000};
  DLTensor a{values.data(), {kDLCPU, 0}, 1, kFloat32.ToDLPack(), shape};
  std::function<void()> call = [&] { kernel.Run(std::vector<Argument>{&a}).IgnoreError(); };

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, 64 << 10), 0);
  pthread_t thread;
  const auto run = [](void* work) -> void* {
    (*static_cast<std::function<void()>*>(work))();
    return nullptr;
  };
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &call), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  EXPECT_THAT(values, testing::Each(36));
}

}  // namespace
}  // namespace tenon
