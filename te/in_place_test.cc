#include "tenon/te/in_place.h"

#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/te/compute.h"
#include "tenon/te/lower.h"
#include "tenon/te/overwrite.h"
#include "tenon/te/state.h"
#include "tenon/te/tensor.h"
#include "tenon/te/testing.h"
#include "tenon/te/value.h"
#include "tenon/tests/support.h"

namespace tenon::te {
namespace {

using testing::HasSubstr;

class InPlaceTest : public TeTest {
 protected:
  // Checks a function of `s`, `t` and `y` against loops. Returns whether it has no temporary.
  bool IsInPlace(const Tensor& y, const std::vector<State>& states, std::string_view loops) {
    const PrimFunc func = Must(Lower({s, t, y}, "main", {}, states));
    ExpectAgreement(
        Func(absl::StrCat("def f(S: T.Buffer(40), U: T.Buffer(40), Y: T.Buffer(40)):", loops)),
        func, {});
    return !Contains<BufferStore>(func.body, [&](const BufferStore& store) {
      return absl::c_none_of(func.params,
                             [&](const Param& param) { return param.buffer == store.buffer; });
    });
  }

  static Tensor Each(absl::FunctionRef<Value(const Value&)> formula) {
    return Compute({40}, [&](const Value& i) { return formula(i); });
  }

  const Tensor s = Placeholder({40}, "S");
  const Tensor t = Placeholder({40}, "U");
};

TEST_F(InPlaceTest, AnElementwiseUpdateNeedsNoCopy) {
  const Tensor sum = Each([&](auto i) { return s(i) + t(i); });
  EXPECT_TRUE(IsInPlace(Each([&](auto i) { return sum(39 - i); }), {{s, sum}}, R"(
    for i in range(40): S[i] += U[i]
    for i in range(40): Y[i] = S[39 - i])"));
}

TEST_F(InPlaceTest, AnOverwriteNeedsNone) {
  const Tensor after = Overwrite(s, t, 0, 0);
  EXPECT_TRUE(IsInPlace(Each([&](auto i) { return after(i) * 2; }), {{s, after}}, R"(
    for i in range(40): S[i] = U[i]
    for i in range(40): Y[i] = U[i] * 2)"));
}

TEST_F(InPlaceTest, ALaterStageStillSeesTheOldValues) {
  const Tensor after = Overwrite(s, t, 0, 0);
  EXPECT_FALSE(IsInPlace(Each([&](auto i) { return after(i) - s(i); }), {{s, after}}, R"(
    for i in range(40): Y[i] = U[i] - S[i]
    for i in range(40): S[i] = U[i])"));
}

TEST_F(InPlaceTest, AnUpdateSeesTheOldValuesOfItsNeighbours) {
  EXPECT_FALSE(IsInPlace(Each([&](auto i) { return s(39 - i); }),
                         {{s, Each([&](auto i) { return s(39 - i); })}}, R"(
    for i in range(40): Y[i] = S[39 - i]
    for i in range(40): S[i] = Y[i])"));
}

TEST_F(InPlaceTest, TwoStatesCanChangePlaces) {
  EXPECT_FALSE(IsInPlace(
      Each([&](auto i) { return s(i); }),
      {{s, Each([&](auto i) { return t(i); })}, {t, Each([&](auto i) { return s(i); })}}, R"(
    for i in range(40):
        Y[i] = S[i]
        S[i] = U[i]
        U[i] = Y[i])"));
}

TEST_F(InPlaceTest, RefusesWhatCannotBeAState) {
  const Tensor next = Each([&](auto i) { return s(i) + 1; });
  const auto error = [&](const std::vector<State>& states) {
    return MessageOf(Lower({s}, "main", {}, states));
  };
  EXPECT_THAT(error({{t, next}}), HasSubstr("among the arguments"));
  EXPECT_THAT(error({{s, next}, {s, next}}), HasSubstr("given once"));
  EXPECT_THAT(error({{s, s}}), HasSubstr("must be computed"));
  EXPECT_THAT(error({{s, Compute({39}, [&](auto i) { return s(i); })}}),
              HasSubstr("cannot take the place of 'S'"));
}

}  // namespace
}  // namespace tenon::te
