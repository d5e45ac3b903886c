// This also covers the parts that Partition is made of: dataflow, constant statements, views and
// grouping.

#include "tenon/transforms/program/partition.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "gtest/gtest.h"
#include "tenon/ir/program.h"
#include "tenon/transforms/program/testing.h"

namespace tenon {
namespace {

// A statement for `result = a @ b`, all 8 x 8.
std::string Product(std::string_view result, std::string_view a, std::string_view b) {
  return absl::Substitute(R"(
 for i, j in T.grid(8, 8):
  $0[i, j] = 0
  for k in range(8): $0[i, j] += $1[i, k] * $2[k, j])",
                          result, a, b);
}

std::string Each(std::string_view store) {
  return absl::StrCat("\n for i, j in T.grid(8, 8): ", store);
}

Program Square(const std::vector<std::string>& statements, const PartitionOptions& options = {}) {
  return ProgramOf(
      absl::StrCat(
          "def f(X: T.Buffer((8, 8)), W: T.Buffer((8, 8)), Y: T.Buffer((8, 8))):\n"
          " A = T.alloc_buffer((8, 8)); B = T.alloc_buffer((8, 8)); C = T.alloc_buffer((8, 8))",
          absl::StrJoin(statements, "")),
      options);
}

TEST(PartitionTest, AProductTakesItsEpilogueAndEqualLayersShareAKernel) {
  const std::vector<std::string> layers = {
      Product("A", "X", "W"), Each("B[i, j] = T.max(A[i, j], 0)"), Product("C", "B", "W"),
      Each("Y[i, j] = T.max(C[i, j], 0)")};
  EXPECT_EQ(CallsOf(Square(layers)), "0: A, B | 0: C, Y");
  EXPECT_EQ(Square(layers, {.may_cut = false}).calls.size(), 1);
}

TEST(PartitionTest, LayersThatDifferInANumberDoNot) {
  EXPECT_EQ(CallsOf(Square({Product("A", "X", "W"), Each("B[i, j] = T.max(A[i, j], 0)"),
                            Product("C", "B", "W"), Each("Y[i, j] = T.max(C[i, j], 1)")})),
            "0: A, B | 1: C, Y");
}

TEST(PartitionTest, WorkOnWeightsAloneIsAConstantKernel) {
  EXPECT_EQ(CallsOf(Square({Each("A[i, j] = T.exp(W[j, i])"), Product("Y", "X", "A")})),
            "0*: A | 1: Y");
}

TEST(PartitionTest, AStatementDoesNotWaitPastAChangeOfItsInput) {
  EXPECT_EQ(CallsOf(Square({Each("A[i, j] = X[i, j] + 1"), Each("X[i, j] = 0"),
                            Each("Y[i, j] = A[i, j] * 2")})),
            "0: A | 1: X | 2: Y");
}

TEST(PartitionTest, AReshapeIsAView) {
  const Program program = ProgramOf(R"(
def f(X: T.Buffer((4, 6)), Y: T.Buffer((3, 8))):
    A = T.alloc_buffer((3, 8))
    for i, j in T.grid(3, 8): A[i, j] = X[(i * 8 + j) // 6, (i * 8 + j) % 6]
    for i, j in T.grid(3, 8): Y[i, j] = A[i, j] + A[i, 0])");
  EXPECT_EQ(CallsOf(program), "0: Y");
  ASSERT_EQ(program.views.size(), 1);
  EXPECT_EQ(program.views.begin()->second.base->name, "X");
}

TEST(PartitionTest, ThePartsOfAConcatenationAreWrittenInPlaceIfTheyAreAligned) {
  constexpr std::string_view kScript = R"(
def f(X: T.Buffer(6), Y: T.Buffer(10)):
    A = T.alloc_buffer(4); B = T.alloc_buffer(6)
    for i in range(4): A[i] = T.exp(X[i])
    for i in range(6): B[i] = T.log(X[i])
    for i in range(10): Y[i] = T.if_then_else(i < 4, A[i], B[i - 4]))";
  EXPECT_EQ(CallsOf(ProgramOf(kScript)), "0: A | 1: B");
  EXPECT_EQ(ProgramOf(kScript, {.view_alignment = 256}).views.size(), 1);
}

}  // namespace
}  // namespace tenon
