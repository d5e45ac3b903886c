#include <optional>
#include <string>
#include <utility>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/function.h"
#include "tenon/ir/scalar.h"
#include "tenon/te/te.h"
#include "tenon/tests/backends.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(StateTest, RowsThatDoNotFitLeaveEveryStateWhole) {
  const te::Tensor cache = te::Placeholder({2, 3}, kInt32, "cache");
  const te::Tensor starts = te::Placeholder({2}, kInt32, "starts");
  const te::Tensor rows = te::Compute(
      {2, 2}, [](const te::Value& /*b*/, const te::Value& /*i*/) { return te::Cast(kInt32, 7); });
  const te::Tensor late =
      te::Compute({2}, [&](const te::Value& b) { return starts(b) * starts(b) - 1; });
  const te::Tensor after =
      te::Overwrite(cache, rows, 1, [&](const te::Indices& leading) { return late(leading[0]); });
  // These rows always fit, and are written first.
  const te::Tensor other = te::Placeholder({2, 2}, kInt32, "other");
  const PrimFunc func =
      Must(te::Lower({cache, other, starts}, "main", {},
                     {{other, te::Overwrite(other, rows, 1, 0)}, {cache, after}}));
  Backends backends;
  for (const LowerOptions& options : {Must(HostOptions()), backends.OnVulkan()}) {
    for (const int last : {1, 2, 0}) {
      Tensor given = Must(Tensor::Zeros(kInt32, {2}));
      given.Set(0, Scalar::FromInt(kInt32, 1));
      given.Set(1, Scalar::FromInt(kInt32, last));
      CallData::Given inputs;
      inputs.emplace("starts", std::move(given));
      inputs.emplace("cache", Must(Tensor::Zeros(kInt32, {2, 3})));
      CallData call = Must(CallData::Prepare(func, std::move(inputs), std::nullopt));
      EXPECT_THAT(MessageOf(backends.Run(func, options, call)),
                  testing::HasSubstr(last == 1 ? "ok" : "'cache' has no room for 2 row(s)"));
      EXPECT_EQ(OutputText(func, call).find('7') != std::string::npos, last == 1);
    }
  }
}

}  // namespace
}  // namespace tenon
