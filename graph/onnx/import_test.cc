#include "tenon/graph/onnx/import.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/graph/graph.h"
#include "tenon/graph/types.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/script/printer.h"
#include "tenon/tests/backends.h"
#include "tenon/tests/models.h"
#include "tenon/tests/support.h"

namespace tenon::graph {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string ErrorOf(std::string_view text, const ImportOptions& options = {}) {
  return MessageOf(ImportText(text, options));
}

// Such as "x[n, 3] y[n]".
std::string SignatureOf(const PrimFunc& func) {
  const auto extent = [](std::string* out, const Expr& each) {
    out->append(AsInt(each) ? absl::StrCat(*AsInt(each)) : ToScript(each));
  };
  return absl::StrJoin(func.params, " ", [&](std::string* out, const Param& param) {
    absl::StrAppend(out, param.name(), "[", absl::StrJoin(param.buffer->shape, ", ", extent), "]");
  });
}

constexpr std::string_view kHeads = R"(
  g (float[batch, length, 6] x) => (y, places)
  <int64[1] zero = {0}, int64[1] two = {2}, int64[2] heads = {2, -1}, int64 one = {1}, int64 start = {0}> {
    shape = Shape(x)
    first = Slice(shape, zero, two)
    wanted = Concat <axis = 0> (first, heads)
    split = Reshape(x, wanted)
    y = Softmax <axis = 1> (split)
    length = Gather(shape, one)
    places = Range(start, length, one)
  })";

TEST(ImportTest, NamedDimensionsStaySymbolicThroughShapeArithmetic) {
  const PrimFunc func = Must(ImportText(kHeads));
  EXPECT_EQ(SignatureOf(func), "x[batch, length, 6] y[batch, length, 2, 3] places[length]");
  Backends().ExpectAgreement(func);
}

TEST(ImportTest, ADimensionCanBeFixed) {
  EXPECT_EQ(SignatureOf(Must(ImportText(kHeads, {.dimensions = {{"length", 4}}}))),
            "x[batch, 4, 6] y[batch, 4, 2, 3] places[4]");
  EXPECT_THAT(ErrorOf(kHeads, {.dimensions = {{"width", 4}}}), HasSubstr("-Dwidth: no input"));
}

TEST(ImportTest, ExtentsThatMustAgreeAreCheckedInEachCall) {
  const PrimFunc func =
      Must(ImportText("g (float[m] a, float[n] b) => (y) { [sum] y = Add(a, b) }"));
  CallData::Given sizes;
  sizes.emplace("m", Scalar::FromInt(kInt64, 2));
  sizes.emplace("n", Scalar::FromInt(kInt64, 3));
  EXPECT_THAT(Interpreted(func, std::move(sizes)),
              HasSubstr("node 'sum' (Add): extents of 2 and 3 must agree"));
}

TEST(ImportTest, DimensionsOfTwoNamesMayMeetInAnEinsumOrAScatter) {
  EXPECT_EQ(SignatureOf(Must(ImportText(R"(
    g (float[m, 1, k] a, float[n, 3, 2] b, int64[j, 1] i) => (y, z) {
      y = Einsum <equation = "...ij,...ij->...i"> (a, b)
      z = ScatterND(y, i, y)
    })"))),
            "a[m, 1, 2] b[n, 3, 2] i[j, 1] y[m, 3] z[m, 3]");
}

TEST(ImportTest, AnInputThatDecidesAShapeNeedsAValue) {
  constexpr std::string_view kModel =
      "g (float[6] x, int64[2] shape) => (y) { y = Reshape(x, shape) }";
  EXPECT_THAT(ErrorOf(kModel), AllOf(HasSubstr("(Reshape): its input 'shape' decides a shape"),
                                     HasSubstr("--const")));
  const Array shape = ArrayOf(std::vector<int64_t>{3, 2}, {2});
  EXPECT_EQ(SignatureOf(Must(ImportText(kModel, {.constants = {{"shape", shape}}}))),
            "x[6] y[3, 2]");
  EXPECT_EQ(SignatureOf(Must(ImportText(kModel, {.inputs = {{"shape", shape}}}))),
            "x[6] shape[2] y[3, 2]");
  EXPECT_THAT(ErrorOf(kModel, {.inputs = {{"x", shape}}}),
              HasSubstr("'x' is given as int64[2], but must be float32"));
}

TEST(ImportTest, FunctionsTakeTheirCallersAttributes) {
  Backends backends;
  ExpectResults(backends, R"(
    <opset_import: ["": 20, "own": 1]>
    g (float[2] x = {-1, 2}) => (float[2] y, float[2] z) {
      y = own.Leak <slope = 0.25> (x)
      z = own.Leak (y)
    }
    <domain: "own", opset_import: ["": 20]>
    Leak <slope: float = 0.5> (a) => (b) { b = LeakyRelu <alpha: float = @slope> (a) })",
                {{-0.25, 2}, {-0.125, 2}});
}

TEST(ImportTest, AnOutputMayBeAnInputAWeightOrAnotherOutput) {
  Backends backends;
  ExpectResults(backends, R"(
    g (float[2] x = {-1, 2}) => (float[2] x, float[1] w, float[2] y, float[2] z) <float[1] w = {7}> {
      y = Neg(x)
      z = Neg(x)
    })",
                {{-1, 2}, {7}, {1, -2}, {1, -2}});
}

TEST(ImportTest, ANormalizationThatIsFoldedIntoWeightsGivesTheSame) {
  Backends backends;
  ExpectResults(backends, R"(
    g (float[1, 1, 2] x = {1, 2}) => (float[1, 2, 2] y)
    <float[2, 1, 1] w = {2, -1}, float[2] b = {1, 3}, float[2] scale = {3, 1}, float[2] variance = {4, 16}> {
      c = Conv(x, w, b)
      y = BatchNormalization(c, scale, b, scale, variance)
    })",
                {{1, 4, 3.25, 3}});
}

TEST(ImportTest, OneMessageNamesEachMissingOperatorWithANode) {
  EXPECT_THAT(ErrorOf(R"(
    <opset_import: ["": 20, "com.example": 1]>
    g (float[2] x) => (z) {
      [first] y = NonZero(x)
      [second] z = com.example.Magic(y)
    })"),
              AllOf(HasSubstr("NonZero, as in node 'first'"),
                    HasSubstr("com.example.Magic, as in node 'second'")));
}

TEST(ImportTest, AMistakeNamesItsNode) {
  for (const auto& [body, problem] : std::vector<std::pair<std::string_view, std::string_view>>{
           {"y = Add(x, i)", "is a tensor(int64), but an earlier one is a tensor(float)"},
           {"y = Sqrt(i)", "which the operator does not take"},
           {"y = Relu <colour = 1> (x)", "colour"},
           {"y = Add(x)", "input size 1"},
           {"y = MatMul(x, x)", "extents of"},
           {"y = Softmax <axis = 2> (x)", "there is no dimension 2 among 2"},
           {"y = ConstantOfShape(huge)", "more than 2^40 elements"},
           {"y = Add(x, y)", "'y' depends on its own value"},
           {"y = Neg(missing)", "nothing gives 'missing' a value"}}) {
    EXPECT_THAT(ErrorOf(absl::StrCat("g (float[2, 3] x, int64[3] i) => (y) <int64[2] huge = "
                                     "{9999999999, 9999999999}> { [bad] ",
                                     body, " }")),
                AllOf(HasSubstr("<model>: error: node 'bad'"), HasSubstr(problem)));
  }
}

TEST(ImportTest, WhatWouldNeverEndIsRefused) {
  EXPECT_THAT(ErrorOf(R"(
    <opset_import: ["": 20, "own": 1]>
    g (float[2] x) => (y) { y = own.Again(x) }
    <domain: "own", opset_import: ["own": 1]>
    Again (a) => (b) { b = own.Again(a) })"),
              HasSubstr("nest more than 32 deep"));
  EXPECT_THAT(ErrorOf(R"(
    g (float[2] x) => (y) {
      y = Loop (, , x) <body = b (int64 i, bool c, float[2] v) => (c, v) {}>
    })"),
              HasSubstr("must end within 4096 iterations"));
}

TEST(ImportTest, OpsetsAndTypesOutOfReachAreNamed) {
  EXPECT_THAT(ErrorOf(R"(<opset_import: ["": 6]> g (float[2] x) => (y) { y = Add(x, x) })"),
              HasSubstr("is of opset 6"));
  EXPECT_THAT(ErrorOf("g (string[2] x) => (y) { y = Identity(x) }"),
              HasSubstr("no tensors of string"));
  EXPECT_THAT(ErrorOf("g (seq(float[2]) x) => (y) { y = Identity(x) }"),
              HasSubstr("'x' is a sequence"));
}

}  // namespace
}  // namespace tenon::graph
