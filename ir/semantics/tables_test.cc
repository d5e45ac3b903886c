#include "tenon/ir/semantics/tables.h"

#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(TablesTest, ATableLeavesItsLoop) {
  const PrimFunc func = WideFunc(R"(
def f(B: T.Buffer(3, "int32")):
    for i in range(3):
        data = T.allocate_const([2, 3, 5], "int32", [3])
        Primes = T.Buffer((3,), "int32", data=data)
        B[i] = Primes[2 - i]
)");
  const PrimFunc hoisted = HoistTables(func);
  EXPECT_LT(BodyOf(hoisted).find("allocate_const"), BodyOf(hoisted).find("for i"));
  ExpectSameMeaning(func, hoisted);
}

TEST(TablesTest, OneThatIsWrittenStartsAfreshEachTime) {
  const PrimFunc func = WideFunc(R"(
def f(B: T.Buffer(3, "int32")):
    for i in range(3):
        data = T.allocate_const([2, 3, 5], "int32", [3])
        Primes = T.Buffer((3,), "int32", data=data)
        Primes[0] += i
        B[i] = Primes[0]
)");
  EXPECT_EQ(Interpreted(func), "2 3 4");
  ExpectSameMeaning(func, HoistTables(func));
}

}  // namespace
}  // namespace tenon
