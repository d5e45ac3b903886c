#include "tenon/graph/rewrites.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/graph/clean_up.h"
#include "tenon/graph/graph.h"
#include "tenon/graph/onnx/model_text.h"
#include "tenon/graph/onnx/read_model.h"
#include "tenon/support/lists.h"
#include "tenon/tests/support.h"

namespace tenon::graph {
namespace {

std::string OperatorsAfterRewriting(std::string_view body) {
  Graph graph = Must(ParseModel(ModelFromText(absl::StrCat(R"(
    g (float[2, 2] x) => (y)
    <float half = {0.5}, float one = {1}, float two = {2}, float root = {1.4142135}, int64[1] last = {-1},
     int64[1] first = {0}, float[2] v = {1, 2}, float[2, 1, 1] w = {1, 2}> {)",
                                                           body, "}"))))
                    .graph;
  RewriteMathematically(graph);
  EXPECT_EQ(MessageOf(SortAndPrune(graph)), "ok");
  return absl::StrJoin(Map(graph.nodes, &Node::op), " ");
}

TEST(RewritesTest, FindsGeluByItsConstants) {
  constexpr std::string_view kBody =
      "a = Div(x, $0) b = Erf(a) c = Add(b, one) d = Mul(x, c) y = Mul(half, d)";
  EXPECT_EQ(OperatorsAfterRewriting(absl::Substitute(kBody, "root")), "Gelu");
  EXPECT_EQ(OperatorsAfterRewriting(absl::Substitute(kBody, "two")), "Div Erf Add Mul Mul");
}

TEST(RewritesTest, FindsALayerNormOnlyAlongTheLastDimension) {
  constexpr std::string_view kBody = R"(
    m = ReduceMean(x, $0) d = Sub(x, m) s = Pow(d, two) variance = ReduceMean(s, $0)
    e = Add(variance, half) r = Sqrt(e) q = Div(d, r) p = Mul(q, v) y = Add(p, v))";
  EXPECT_EQ(OperatorsAfterRewriting(absl::Substitute(kBody, "last")), "LayerNormalization");
  EXPECT_EQ(OperatorsAfterRewriting(absl::Substitute(kBody, "first")),
            "ReduceMean Sub Pow ReduceMean Add Sqrt Div Mul Add");
}

TEST(RewritesTest, FoldsANormalizationIntoAConvolutionThatOnlyItReads) {
  EXPECT_THAT(OperatorsAfterRewriting("c = Conv(x, w) y = BatchNormalization(c, v, v, v, v)"),
              testing::EndsWith(" Conv"));
  EXPECT_EQ(
      OperatorsAfterRewriting("c = Conv(x, w) n = BatchNormalization(c, v, v, v, v) y = Add(n, c)"),
      "Conv BatchNormalization Add");
}

}  // namespace
}  // namespace tenon::graph
