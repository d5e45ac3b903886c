#include "tenon/runtime/abi.h"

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
#include "dlpack/dlpack.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/compile.h"
#include "tenon/ir/argument.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/interpreter/interpreter.h"
#include "tenon/ir/scalar.h"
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
      {[](DLTensor& t) { t.dtype.bits = 64; },
       "must be float32, but has DLPack type code 2, 64 bits"},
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

}  // namespace
}  // namespace tenon
