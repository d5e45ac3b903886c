#include "tenon/transforms/program/layouts.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/program.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/program/testing.h"

namespace tenon {
namespace {

// The shape in which B is stored. It follows a convolution, and `reader` reads it.
// //tests:layers_test checks the results of such programs.
std::string LayoutOfB(int channels, std::string_view reader, std::string_view input = "vc") {
  const Program program = ProgramOf(absl::Substitute(R"(
def f(X: T.Buffer((40, 6, 6)), W: T.Buffer(($0, 20, 2)), I: T.Buffer(5, "int32"), Y: T.Buffer(($0, 5, 5))):
    A = T.alloc_buffer(($0, 5, 6)); B = T.alloc_buffer(($0, 5, 6))
    for k, y, x, c, r in T.grid($0, 5, 6, 20, 2):
        with T.block("A"):
            vk, vy, vx, vc, vr = T.axis.remap("SSSRR", [k, y, x, c, r])
            with T.init(): A[vk, vy, vx] = 0
            A[vk, vy, vx] += X[$2, vy + vr, vx] * W[vk, vc, vr]
    for k, y, x in T.grid($0, 5, 6):
        B[k, y, x] = T.max(A[k, y, x], 0)
    for k, y, x in T.grid($0, 5, 5):
        $1
)",
                                                     channels, reader, input),
                                    {.chooses_layouts = true});
  std::string shape;
  for (const Program::Kernel& kernel : program.kernels) {
    ForEach<BufferStore>(kernel.func.body, [&](const BufferStore& store) {
      const auto print = [](std::string* out, const Expr& extent) {
        absl::StrAppend(out, *AsInt(extent));
      };
      if (store.buffer->name == "B") shape = absl::StrJoin(store.buffer->shape, " ", print);
    });
  }
  return shape;
}

TEST(LayoutsTest, ChannelsGoLastInWhatFollowsAConvolution) {
  EXPECT_EQ(LayoutOfB(16, "Y[k, y, x] = B[k, y, x] + B[k, y, x + 1]"), "5 6 16");
}

TEST(LayoutsTest, AFewChannelsStayFirst) {
  EXPECT_EQ(LayoutOfB(4, "Y[k, y, x] = B[k, y, x]"), "4 5 6");
}

TEST(LayoutsTest, OnlyWideGroupsGoLast) {
  EXPECT_EQ(LayoutOfB(32, "Y[k, y, x] = B[k, y, x]", "vk // 16 * 20 + vc"), "5 6 32");
  EXPECT_EQ(LayoutOfB(16, "Y[k, y, x] = B[k, y, x]", "vk // 8 * 20 + vc"), "16 5 6");
}

TEST(LayoutsTest, ABufferThatABlockOnlyListsStaysAsItIs) {
  EXPECT_EQ(LayoutOfB(16, "with T.block(): T.reads(B[k, y, x]); Y[k, y, x] = 1"), "16 5 6");
}

TEST(LayoutsTest, AGatherKeepsTheDimensionsThatItsErrorWouldName) {
  EXPECT_EQ(LayoutOfB(16, "Y[k, y, x] = B[k, y, I[x]]"), "16 5 6");
}

}  // namespace
}  // namespace tenon
