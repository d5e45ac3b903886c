#include "tenon/ir/semantics/c_functions.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/scalar.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

TEST(CFunctions, PassesIntegersAndFloats) {
  const Scalar arguments[] = {Scalar::FromDouble(kFloat32, 1.5), Scalar::FromInt(kInt32, 3)};
  EXPECT_EQ(CallCFunction(Must(FindCFunction("ldexpf", {})), arguments, kFloat32).ToDouble(), 12);
  const Scalar negative[] = {Scalar::FromInt(kInt64, -5000000000)};
  EXPECT_EQ(CallCFunction(Must(FindCFunction("labs", {})), negative, kInt64).ToDouble(), 5e9);
}

TEST(CFunctions, SaysWhatIsMissing) {
  EXPECT_THAT(MessageOf(FindCFunction("no_such_function", {})), HasSubstr("no_such_function"));
  EXPECT_THAT(MessageOf(LoadCLibrary("./no_such_library.so")), HasSubstr("no_such_library.so"));
}

}  // namespace
}  // namespace tenon
