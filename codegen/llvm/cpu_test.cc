#include "tenon/codegen/llvm/cpu.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(CpuTest, KnowsTheVectorsOfEachLevel) {
  EXPECT_EQ(Must(DescribeCpu("x86-64-v2")).vector_bytes, 16);
  EXPECT_EQ(Must(DescribeCpu("x86-64-v3")).vector_bytes, 32);
  EXPECT_EQ(Must(DescribeCpu("x86-64-v4")).vector_bytes, 64);
  EXPECT_EQ(Must(DescribeCpu("x86-64-v4")).vector_registers, 32);
  EXPECT_THAT(MessageOf(DescribeCpu("z80")), testing::HasSubstr("unknown CPU"));
}

TEST(CpuTest, KnowsWhatRunsHere) {
  EXPECT_EQ(MessageOf(CheckRunsHere(Must(DescribeCpu()))), "ok");
  // No processor has both of these.
  EXPECT_FALSE(CheckRunsHere(Must(DescribeCpu("bdver2"))).ok() &&
               CheckRunsHere(Must(DescribeCpu("x86-64-v4"))).ok());
}

}  // namespace
}  // namespace tenon
