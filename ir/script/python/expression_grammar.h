#ifndef TENON_IR_SCRIPT_PYTHON_EXPRESSION_GRAMMAR_H_
#define TENON_IR_SCRIPT_PYTHON_EXPRESSION_GRAMMAR_H_

#include <cstddef>
#include <string_view>
#include <vector>

#include "tenon/ir/script/python/syntax.h"
#include "tenon/ir/script/python/token_reader.h"

namespace tenon::script {

// Python's expressions, a rule to a method.
class ExpressionGrammar : public TokenReader {
 public:
  using TokenReader::TokenReader;

 protected:
  Syntax Expression();
  // One expression, or a tuple without brackets.
  Syntax Expressions();
  Syntax Postfix();
  Syntax Argument();
  // Up to and including the `in`.
  Syntax LoopTarget();
  Syntax Parameters(std::string_view closing);

 private:
  // An operator and its right operand.
  struct Link {
    std::string_view op;
    Syntax right;
    size_t end;
  };

  Syntax MaybeStarred();
  Syntax Comprehension(size_t first, Syntax value);
  Syntax Operators(int least);
  Syntax Joined(size_t first, Syntax left, std::vector<Link>& links);
  Syntax Unary(int least);
  Syntax Slice();
  Syntax Atom();
};

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_PYTHON_EXPRESSION_GRAMMAR_H_
