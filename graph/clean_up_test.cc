#include "tenon/graph/clean_up.h"

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/graph/graph.h"
#include "tenon/graph/onnx/model_text.h"
#include "tenon/graph/onnx/read_model.h"
#include "tenon/tests/support.h"

namespace tenon::graph {
namespace {

using testing::HasSubstr;

// Each node that is left, as "outputs=Op(inputs)", or the error.
std::string Cleaned(std::string_view body) {
  Graph graph =
      Must(ParseModel(ModelFromText(absl::StrCat("g (float[2] x, bool c) => (y) {", body, "}"))))
          .graph;
  if (const absl::Status status = SortAndPrune(graph); !status.ok()) return MessageOf(status);
  MergeEqualValues(graph);
  EXPECT_EQ(MessageOf(SortAndPrune(graph)), "ok");
  return absl::StrJoin(graph.nodes, " ", [](std::string* out, const Node& node) {
    absl::StrAppend(out, absl::StrJoin(node.outputs, ","), "=", node.op, "(",
                    absl::StrJoin(node.inputs, ","), ")");
  });
}

TEST(CleanUpTest, SortsNodesAndDropsTheDeadOnes) {
  EXPECT_EQ(Cleaned("y = Abs(a) dead = Exp(a) a = Neg(x)"), "a=Neg(x) y=Abs(a)");
}

TEST(CleanUpTest, KeepsWhatOnlyASubgraphReads) {
  EXPECT_EQ(
      Cleaned("y = If (c) <then_branch = t () => (a) {}, else_branch = e () => (x) {}> a = Neg(x)"),
      "a=Neg(x) y=If(c)");
}

TEST(CleanUpTest, MergesNodesThatAreEqualInTheirAttributesToo) {
  EXPECT_EQ(
      Cleaned("i = Identity(x) a = Elu(x) b = Elu(i) d = Elu <alpha = 2.0> (x) y = Sum(a, b, d)"),
      "a=Elu(x) d=Elu(x) y=Sum(a,a,d)");
}

TEST(CleanUpTest, RefusesACycleAndASecondDefinition) {
  EXPECT_THAT(Cleaned("y = Neg(a) a = Neg(b) b = Neg(a)"),
              HasSubstr("'a' depends on its own value"));
  EXPECT_THAT(Cleaned("y = Neg(x) y = Abs(x)"), HasSubstr("'y' has a value already"));
}

}  // namespace
}  // namespace tenon::graph
