#include "tenon/analysis/block_access_region.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

std::string Regions(std::string_view body) {
  const PrimFunc func =
      Func(absl::StrCat(R"(
def f(A: T.Buffer((16, 16)), B: T.Buffer((16, 16)), Index: T.Buffer((16,), "int32")):
 for i in range(4):
  with T.block("b"):
   vi = T.axis.spatial(4, i))",
                        absl::StrReplaceAll(absl::StrCat("\n", body), {{"\n", "\n   "}})));
  Analyzer analyzer;
  const BlockAccessRegion found =
      FindBlockAccessRegion(*BlockNamed(func, "b").As<Block>(), analyzer);
  const auto print = [](std::string* out, const BufferRegion& region) {
    out->append(ToScript(region));
  };
  return absl::StrCat(absl::StrJoin(found.reads, " ", print), " -> ",
                      absl::StrJoin(found.writes, " ", print),
                      found.opaque.empty() ? "" : " opaque");
}

TEST(BlockAccessRegionTest, JoinsTheAccessesOfABuffer) {
  EXPECT_EQ(Regions("B[vi, 0] = A[vi, 3] + A[vi + 2, 1]"), "A[vi:vi + 3, 1:4] -> B[vi, 0]");
}

TEST(BlockAccessRegionTest, LoopsWidenAndConditionsNarrow) {
  EXPECT_EQ(Regions("for j in range(4): B[vi * 4 + j, 0:8] = 1"), " -> B[vi * 4:vi * 4 + 4, 0:8]");
  EXPECT_EQ(Regions("for j in range(16):\n if j < 3: B[vi, j] = 0\n else: A[vi, j] = 0"),
            " -> B[vi, 0:3] A[vi, 3:16]");
  EXPECT_EQ(Regions("for j in range(16): B[vi, j] = A[vi, j - 1] if 1 <= j < 9 else 0.0"),
            "A[vi, 0:8] -> B[vi, 0:16]");
}

TEST(BlockAccessRegionTest, AChildCountsWithWhatItDeclares) {
  EXPECT_EQ(Regions("for j in range(2):\n with T.block():\n  vj = T.axis.spatial(2, j)\n  "
                    "T.reads(A[vj, 0:5])\n  T.writes()\n  B[0, 0] = 0"),
            "A[0:2, 0:5] -> ");
}

TEST(BlockAccessRegionTest, AnAliasCountsAgainstItsSource) {
  EXPECT_EQ(Regions("Row = T.match_buffer(B[vi, 8:16], (8,))\nRow[2] = 0"), " -> B[vi, 10]");
}

TEST(BlockAccessRegionTest, OwnAllocationsDoNotCount) {
  EXPECT_EQ(Regions("L = T.alloc_buffer((1,))\nL[0] = A[vi, 0]\nB[vi, 0] = L.data[0]"),
            "A[vi, 0] -> B[vi, 0]");
}

TEST(BlockAccessRegionTest, WithAnInitTheResultIsNotRead) {
  EXPECT_EQ(Regions("B[vi, 0] += A[vi, 0]"), "B[vi, 0] A[vi, 0] -> B[vi, 0]");
  EXPECT_EQ(Regions("with T.init(): B[vi, 0] = 0\nB[vi, 0] += A[vi, 0]"), "A[vi, 0] -> B[vi, 0]");
  EXPECT_EQ(Regions("with T.init(): B[vi, 0] = 0\nB[vi, 0] += B[vi, 1]"), "B[vi, 0:2] -> B[vi, 0]");
}

TEST(BlockAccessRegionTest, ALoadedIndexIsAPointOrEverything) {
  EXPECT_EQ(Regions("row = Index[vi]\nB[vi, 0] = A[row, 0]"),
            "Index[vi] A[Index[vi], 0] -> B[vi, 0]");
  EXPECT_EQ(Regions("for j in range(2): B[Index[j], 0] = 0"), "Index[0:2] -> B[0:16, 0]");
}

TEST(BlockAccessRegionTest, APointerIsOpaque) {
  for (const char* body :
       {"T.evaluate(A.data)", "A.data[0] = 1", "x = T.load('float32', A.data, 0)"}) {
    EXPECT_EQ(Regions(body), " ->  opaque");
  }
}

}  // namespace
}  // namespace tenon
