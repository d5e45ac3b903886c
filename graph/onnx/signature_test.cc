#include "tenon/graph/onnx/signature.h"

#include <cstdint>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/graph/graph.h"
#include "tenon/tests/support.h"

namespace tenon::graph {
namespace {

using testing::HasSubstr;
constexpr ElementType kNone = ElementType::kUnknown;
constexpr ElementType kFloats = ElementType::kFloat32;

std::string Checked(const std::vector<ElementType>& types, const Attributes& attributes = {}) {
  return MessageOf(
      OperatorSignature{"Fi-f", "heads scale. causal=1"}.Check({.attributes = attributes}, types));
}

TEST(SignatureTest, ChecksEachInput) {
  EXPECT_EQ(Checked({kFloats, kNone, kNone, kFloats}), "ok");
  EXPECT_THAT(Checked({}), HasSubstr("input 0 is left out"));
  EXPECT_THAT(Checked({kFloats, kFloats}), HasSubstr("input 1 cannot be"));
  EXPECT_THAT(Checked({kFloats, kNone, kFloats}), HasSubstr("does not take its input 2"));
  EXPECT_THAT(Checked({kFloats, kNone, kNone, ElementType::kFloat64}),
              HasSubstr("input 3 cannot be"));
}

TEST(SignatureTest, RefusesAnAttributeThatWouldGoUnheeded) {
  EXPECT_EQ(Checked({kFloats}, {{"heads", int64_t{2}}, {"scale", 0.5F}, {"causal", int64_t{1}}}),
            "ok");
  EXPECT_THAT(Checked({kFloats}, {{"causal", int64_t{0}}}), HasSubstr("'causal'"));
  EXPECT_THAT(Checked({kFloats}, {{"heads", 2.0F}}), HasSubstr("'heads'"));
  EXPECT_THAT(Checked({kFloats}, {{"window", int64_t{2}}}), HasSubstr("'window'"));
}

}  // namespace
}  // namespace tenon::graph
