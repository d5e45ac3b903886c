#include "tenon/ir/call_graph.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/parser.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::UnorderedElementsAre;

TEST(CallGraph, FollowsCallsByNameAndBySymbol) {
  const Module module = Must(ParseScript(R"(
@I.ir_module
class Module:
    @T.prim_func
    def main():
        Module.middle()
    @T.prim_func
    def middle():
        T.call_extern("void", "leaf_symbol")
    @T.prim_func
    def leaf():
        T.func_attr({"global_symbol": "leaf_symbol"})
        Module.middle()
    @T.prim_func
    def alone():
        pass
)"));
  EXPECT_THAT(FunctionsReachedFrom(module, "main"), testing::IsSupersetOf({"middle", "leaf"}));
  EXPECT_FALSE(FunctionsReachedFrom(module, "leaf").contains("main"));
  EXPECT_THAT(FunctionsReachedFrom(module, "alone"), UnorderedElementsAre("alone"));
}

}  // namespace
}  // namespace tenon
