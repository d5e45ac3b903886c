#include "tenon/driver/arrays/saved_kernel.h"

#include <cstddef>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

SavedKernel Example() {
  PrimFunc func = Func(R"(
def f(A: T.Buffer(("n",)), B: T.Buffer(("n + 1",))):
    B[0] = A[0]
)");
  func.params[0].buffer =
      Edit(func.params[0].buffer, [](BufferNode& copy) { copy.name = "a/b:0"; });
  return {Prototype::Of(func), {"code", {Table("weights")}}, {}, false, true, 1};
}

TEST(SavedKernel, ReadsBack) {
  const SavedKernel read = Must(ParseSavedKernel(ToBytes(Example()), "k"));
  EXPECT_EQ(read.prototype.func.params[0].name(), "a/b:0");
  EXPECT_THAT(read.prototype.is_written, ElementsAre(false, true));
  EXPECT_EQ(read.image.code, "code");
  EXPECT_THAT(read.image.constants, ElementsAre(Table("weights")));
  EXPECT_TRUE(read.is_model);
  EXPECT_EQ(read.returned, 1);
}

TEST(SavedKernel, EveryChangedByteAndEveryCutIsRefused) {
  const std::string bytes = ToBytes(Example());
  for (size_t i = 0; i < bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i] ^= 1;
    EXPECT_THAT(MessageOf(ParseSavedKernel(changed, "k")), HasSubstr("k: error: ")) << i;
    EXPECT_THAT(MessageOf(ParseSavedKernel(bytes.substr(0, i), "k")), HasSubstr("k: error: ")) << i;
  }
}

TEST(SavedKernel, AnotherFormatOrCpuIsNamed) {
  std::string bytes = ToBytes(Example());
  bytes[bytes.find('\n') + 1] = 2;
  EXPECT_THAT(MessageOf(ParseSavedKernel(bytes, "k")), HasSubstr("has format 2"));
  SavedKernel foreign = Example();
  // No processor has both.
  foreign.cpu.features = "+xop,+avx512f";
  EXPECT_THAT(MessageOf(ParseSavedKernel(ToBytes(foreign), "k")), HasSubstr("this CPU lacks"));
}

}  // namespace
}  // namespace tenon
