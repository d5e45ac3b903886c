#include "tenon/te/reducer_laws.h"

#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/te/axis.h"
#include "tenon/te/compute.h"
#include "tenon/te/operation.h"
#include "tenon/te/reduction.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"
#include "tenon/tests/support.h"

namespace tenon::te {
namespace {

using testing::HasSubstr;

template <size_t kOutputs = 1>
std::string Verdict(const Reduction& reduction) {
  const std::vector<Tensor> outputs =
      internal::Compute({}, [&](const Indices& /*none*/) { return reduction; }, "r", kOutputs);
  const Formula& formula = std::get<Formula>(outputs[0].operation()->kind);
  return MessageOf(CheckReducerLaws(*formula.reduce, formula.values));
}

TEST(ReducerLawsTest, TheBuiltInReducersPass) {
  const Axis k = ReduceAxis(4);
  for (const DataType type : {kUInt8, kInt32, kBFloat16, kFloat64}) {
    const Value x = Cast(type, k);
    for (const auto reducer : {Sum, Product, ReduceMin, ReduceMax})
      EXPECT_EQ(Verdict(reducer(x, k)), "ok") << type.name();
    EXPECT_EQ(Verdict<2>(ArgMin(x, k)), "ok") << type.name();
  }
  EXPECT_EQ(Verdict(Reducer(false, std::logical_or<>())(k > 1, k)), "ok");
}

TEST(ReducerLawsTest, EachBrokenLawIsShown) {
  const Axis k = ReduceAxis(4);
  const Value x = Cast(kFloat32, k);
  EXPECT_THAT(Verdict(Reducer(0, [](auto a, auto b) { return a * 2 + b; })(x, k)),
              HasSubstr("is not commutative"));
  EXPECT_THAT(Verdict(Reducer(0, std::minus<>())(x, k)), HasSubstr("is not associative"));
  EXPECT_THAT(Verdict(Reducer(0, [](auto a, auto b) { return a + b * b; })(x, k)),
              HasSubstr("is not associative"));
  EXPECT_THAT(Verdict(Reducer(1, std::plus<>())(x, k)), HasSubstr("its reducer is "));
  EXPECT_THAT(Verdict(Reducer(0, [&](auto a, auto b) { return a + b * x; })(x, k)),
              HasSubstr("uses more than its operands"));
  EXPECT_THAT(
      Verdict(Reducer(0, [](auto a, auto b) { return Min(a + b, 127); })(Cast(kInt32, k), k)),
      HasSubstr("its reducer is not"));
  // With no rule for ties, the index depends on the order.
  const Reducer first_largest({-1, -1e30}, [](const Values& a, const Values& b) {
    return Values{Select(b[1] > a[1], b[0], a[0]), Max(a[1], b[1])};
  });
  EXPECT_THAT(Verdict<2>(first_largest({k, x}, k)), HasSubstr("is not commutative"));
}

}  // namespace
}  // namespace tenon::te
