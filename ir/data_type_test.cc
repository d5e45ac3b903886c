#include "tenon/ir/data_type.h"

#include "dlpack/dlpack.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

TEST(DataTypeTest, NamesReadBack) {
  for (const char* name :
       {"bool", "int8", "uint64", "float16", "bfloat16", "float32x4", "boolx8", "handle"}) {
    EXPECT_EQ(DataType::FromName(name).value_or(kVoid).name(), name);
  }
}

TEST(DataTypeTest, RefusesOtherNames) {
  for (const char* name :
       {"", "int4", "float", "float32x", "float32x0", "float32x9999", "handlex2"}) {
    EXPECT_FALSE(DataType::FromName(name)) << name;
  }
}

TEST(DataTypeTest, AStoredBoolIsOneByte) {
  EXPECT_EQ(kBool.with_lanes(4).bytes(), 4);
  EXPECT_EQ(kBool.ToDLPack().code, kDLBool);
}

}  // namespace
}  // namespace tenon
