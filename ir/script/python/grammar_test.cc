#include "tenon/ir/script/python/grammar.h"

#include <memory>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "tenon/ir/script/python/syntax.h"
#include "tenon/ir/span.h"
#include "tenon/tests/support.h"

namespace tenon::script {
namespace {

std::string Shape(const Syntax& node) {
  if (node.parts.empty()) return node.word;
  return absl::StrCat(
      "(", node.word, " ",
      absl::StrJoin(node.parts, " ",
                    [](std::string* out, const Syntax& part) { out->append(Shape(part)); }),
      ")");
}

Syntax Parsed(std::string text) {
  return Must(ParseSyntax(std::make_shared<const Source>(Source{"a", std::move(text)})));
}

TEST(GrammarTest, HasPythonsPrecedence) {
  EXPECT_EQ(Shape(Parsed("-a ** -b * c")[0]), "(* (- (** a (- b))) c)");
  EXPECT_EQ(Shape(Parsed("not a < b & c or d")[0]), "(or (not (< a (& b c))) d)");
  EXPECT_EQ(Shape(Parsed("a < b <= c")[0]), "(and (< a b) (<= b c))");
}

TEST(GrammarTest, GoesOnAfterAStatementThatItDoesNotKnow) {
  const Syntax file = Parsed("match x:\n  case 1: y\ndel x\nz = 1 +\nlast");
  ASSERT_EQ(file.parts.size(), 4);
  EXPECT_EQ(file[2].form, Form::kInvalid);
  EXPECT_EQ(file[3].word, "last");
}

}  // namespace
}  // namespace tenon::script
