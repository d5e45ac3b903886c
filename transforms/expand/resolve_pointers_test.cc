#include "tenon/transforms/expand/resolve_pointers.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(ResolvePointers, AnAddressBecomesAnOffset) {
  const PrimFunc func = Must(ResolvePointers(Func(R"(
def f(A: T.Buffer((2, 3), "int32")):
    p = T.address_of(A[1, 0])
    Row = T.decl_buffer(3, "int32", data=p)
    Row[1] = 5
)")));
  EXPECT_THAT(BodyOf(func), testing::Not(testing::HasSubstr("address_of")));
  EXPECT_EQ(Interpreted(func), "0 0 0 0 5 0");
}

TEST(ResolvePointers, AnAccessPastTheBufferIsFound) {
  const PrimFunc func = Must(ResolvePointers(Func(R"(
def f(A: T.Buffer((2, 3), "int32")):
    Row = T.decl_buffer(3, "int32", data=T.address_of(A[1, 1]))
    Row[2] = 5
)")));
  EXPECT_THAT(Interpreted(func), testing::HasSubstr("index [2] is outside 'Row'"));
}

}  // namespace
}  // namespace tenon
