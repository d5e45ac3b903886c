#include "tenon/transforms/memory/share_temporaries.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/lower/flatten_buffers.h"

namespace tenon {
namespace {

// The temporaries that are left.
std::string Kept(std::string_view sizes, std::string_view last) {
  const PrimFunc func =
      FlattenBuffers(WideFunc(absl::StrCat("def f(X: T.Buffer(4), Y: T.Buffer(4)):\n ", sizes,
                                           "\n for i in range(4): A[i] = X[i] + 1"
                                           "\n for i in range(4): B[i] = A[3 - i] * 2"
                                           "\n for i in range(4): C[i] = B[3 - i] + 3"
                                           "\n for i in range(4): Y[i] = ",
                                           last)));
  const PrimFunc shared = ShareTemporaries(func);
  ExpectSameMeaning(func, shared);
  std::string names;
  ForEach<Allocate>(shared.body,
                    [&](const Allocate& allocation) { names += allocation.buffer->name; });
  return names;
}

constexpr std::string_view kEqual =
    "A = T.decl_buffer(4); B = T.decl_buffer(4); C = T.decl_buffer(4)";

TEST(ShareTemporariesTest, ALaterOneTakesTheMemoryOfOneThatIsDone) {
  EXPECT_EQ(Kept(kEqual, "C[i]"), "AB");
}

TEST(ShareTemporariesTest, OneThatIsReadAgainKeepsItsMemory) {
  EXPECT_EQ(Kept(kEqual, "C[i] + A[i]"), "ABC");
}

TEST(ShareTemporariesTest, TheMemoryMustBeLargeEnoughAndOfTheSameType) {
  EXPECT_EQ(Kept("A = T.decl_buffer(5); B = T.decl_buffer(4); C = T.decl_buffer(4)", "C[i]"), "AB");
  EXPECT_EQ(Kept("A = T.decl_buffer(4); B = T.decl_buffer(4); C = T.decl_buffer(5)", "C[i]"),
            "ABC");
  EXPECT_EQ(
      Kept("A = T.decl_buffer(4, 'float64'); B = T.decl_buffer(4); C = T.decl_buffer(4)", "C[i]"),
      "ABC");
}

}  // namespace
}  // namespace tenon
