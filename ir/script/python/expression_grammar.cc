#include "tenon/ir/script/python/expression_grammar.h"

#include <string>
#include <utility>

#include "tenon/ir/script/python/lexer.h"

namespace tenon::script {
namespace {

constexpr size_t kMaxClauses = 8;

constexpr int kUnaryPrecedence = 11;

// A chain of over kLongestChain operators is cut into pieces of kPieceLength, so that no walk of it
// recurses far. The gap between the two keeps a printed piece from being cut again.
constexpr size_t kLongestChain = 900;
constexpr size_t kPieceLength = 450;

}  // namespace

Syntax ExpressionGrammar::LoopTarget() {
  Syntax target = List([&] {
    const size_t first = at_;
    return Accept("*") ? Node(first, Form::kStarred, "*", Postfix()) : Postfix();
  });
  Expect("in");
  return target;
}

Syntax ExpressionGrammar::Parameters(std::string_view closing) {
  Syntax parameters{Form::kTuple};
  Items(closing, [&] {
    const size_t first = at_;
    const std::string_view stars = Accept("**") ? "**" : Accept("*") ? "*" : "=";
    if (Accept("/") || (stars == "*" && At(","))) return;
    Syntax name = Node(first, Form::kName, Name());
    Syntax annotation = closing != ":" && Accept(":") ? Expression() : Syntax();
    parameters.parts.push_back(Node(first, Form::kAssign, stars, std::move(name),
                                    std::move(annotation), Accept("=") ? Expression() : Syntax()));
  });
  return parameters;
}

Syntax ExpressionGrammar::Expressions() {
  return List([&] { return MaybeStarred(); });
}

Syntax ExpressionGrammar::MaybeStarred() {
  const size_t first = at_;
  if (Accept("*")) return Node(first, Form::kStarred, "*", Expression());
  Syntax value = Expression();
  return At("for") ? Comprehension(first, std::move(value)) : std::move(value);
}

Syntax ExpressionGrammar::Comprehension(size_t first, Syntax value) {
  std::vector<Syntax> parts;
  parts.push_back(std::move(value));
  for (size_t clause = at_; At("for") || At("if"); clause = at_) {
    const auto operand = [&] { return Nested([&] { return Operators(1); }); };
    if (parts.size() > kMaxClauses) return Fail("this comprehension has too many clauses");
    if (Accept("if")) {
      parts.push_back(Node(clause, Form::kTuple, "", operand()));
    } else if (Accept("for")) {
      Syntax target = Nested([&] { return LoopTarget(); });
      parts.push_back(Node(clause, Form::kTuple, "", std::move(target), operand()));
    }
  }
  return NodeOf(first, Form::kComprehension, "", std::move(parts));
}

Syntax ExpressionGrammar::Expression() {
  return Nested([&] {
    const size_t first = at_;
    if (Accept("lambda")) {
      Syntax parameters = Parameters(":");
      return Node(first, Form::kLambda, "", std::move(parameters), Expression());
    }
    Syntax value = Operators(1);
    if (!Accept("if")) return value;
    Syntax condition = Operators(1);
    Expect("else");
    return Node(first, Form::kConditional, "", std::move(condition), std::move(value),
                Expression());
  });
}

Syntax ExpressionGrammar::Operators(int least) {
  const size_t first = at_;
  Syntax left = Unary(least);
  std::vector<Link> links;
  // The middle of `a < b < c`, which means `a < b and b < c`.
  Syntax compared;
  for (int precedence = 0; (precedence = PrecedenceOf(Peek().text)) >= least;) {
    std::string_view op = tokens_[at_++].text;
    if (op == "is" && Accept("not")) op = "is not";
    if (op == "not") {
      Expect("in");
      op = "not in";
    }
    Syntax right = op == "**" ? Nested([&] { return Operators(kUnaryPrecedence); })
                              : Operators(precedence + 1);
    const bool chains =
        precedence == kComparisonPrecedence && PrecedenceOf(Peek().text) == precedence;
    if (chains && right.size > kMaxRepeatedParts)
      return Fail("the middle of this comparison is too long; name it");
    if (Syntax middle = std::exchange(compared, chains ? right : Syntax())) {
      right =
          Node(first, Form::kBinary, std::exchange(op, "and"), std::move(middle), std::move(right));
    }
    links.push_back({op, std::move(right), at_});
  }
  return links.empty() ? std::move(left) : Joined(first, std::move(left), links);
}

Syntax ExpressionGrammar::Joined(size_t first, Syntax left, std::vector<Link>& links) {
  std::vector<Syntax> pieces;
  for (size_t i = 0; i < links.size() && !failure_; ++i) {
    if (links.size() > kLongestChain && i > 0 && i % kPieceLength == 0)
      pieces.push_back(std::exchange(left, Node(first, Form::kPrevious, "")));
    at_ = links[i].end;
    left = Node(first, Form::kBinary, links[i].op, std::move(left), std::move(links[i].right));
  }
  if (pieces.empty()) return left;
  pieces.push_back(std::move(left));
  return NodeOf(first, Form::kPieces, "", std::move(pieces));
}

Syntax ExpressionGrammar::Unary(int least) {
  const size_t first = at_;
  const std::string_view op = Peek().text;
  const bool is_not = least <= kNotPrecedence && Accept("not");
  if (!is_not && !Accept("-") && !Accept("+") && !Accept("~")) return Postfix();
  return Node(first, Form::kUnary, op,
              Nested([&] { return Operators(is_not ? kNotPrecedence : kUnaryPrecedence); }));
}

Syntax ExpressionGrammar::Postfix() {
  const size_t first = at_;
  Syntax value = Atom();
  while (true) {
    if (Accept(".")) {
      const std::string member = Name();
      value = Node(first, Form::kMember, member, std::move(value));
    } else if (Accept("[")) {
      Syntax index = List([&] { return Slice(); });
      Expect("]");
      value = Node(first, Form::kSubscript, "", std::move(value), std::move(index));
    } else if (Accept("(")) {
      std::vector<Syntax> parts;
      parts.push_back(std::move(value));
      Items(")", [&] { parts.push_back(Argument()); });
      value = NodeOf(first, Form::kCall, "", std::move(parts));
    } else {
      return value;
    }
  }
}

Syntax ExpressionGrammar::Argument() {
  const size_t first = at_;
  if (Accept("**")) return Node(first, Form::kStarred, "**", Expression());
  if (Peek(1).text != "=") return MaybeStarred();
  const std::string keyword = Name();
  Expect("=");
  return Node(first, Form::kKeyword, keyword, Expression());
}

Syntax ExpressionGrammar::Slice() {
  const size_t first = at_;
  const auto bound = [&] { return At(":") || At(",") || At("]") ? Syntax() : Expression(); };
  Syntax start = At(":") ? Syntax() : MaybeStarred();
  if (!Accept(":")) return start;
  Syntax stop = bound();
  return Node(first, Form::kSlice, "", std::move(start), std::move(stop),
              Accept(":") ? bound() : Syntax());
}

Syntax ExpressionGrammar::Atom() {
  const size_t first = at_;
  const std::string_view text = Peek().text;
  std::vector<Syntax> items;
  if (Accept(TokenKind::kNumber)) return Node(first, Form::kNumber, text);
  if (Accept(TokenKind::kString)) {
    Syntax string = Node(first, Form::kString, text);
    // Adjacent strings join.
    for (std::string_view next = Peek().text; Accept(TokenKind::kString); next = Peek().text) {
      string =
          Node(first, Form::kBinary, "+", std::move(string), Node(at_ - 1, Form::kString, next));
    }
    return string;
  }
  if (Accept("(")) {
    Syntax value = At(")") ? Node(first, Form::kTuple, "") : Expressions();
    Expect(")");
    return value;
  }
  if (Accept("[")) {
    Items("]", [&] { items.push_back(MaybeStarred()); });
    if (items.size() == 1 && items[0].form == Form::kComprehension &&
        items[0].text.data() == tokens_[first + 1].text.data())
      return std::move(items[0]);
    return NodeOf(first, Form::kTuple, "", std::move(items));
  }
  if (Accept("{")) {
    Items("}", [&] {
      items.push_back(Expression());
      Expect(":");
      items.push_back(Expression());
    });
    return NodeOf(first, Form::kDict, "", std::move(items));
  }
  if (Peek().kind != TokenKind::kName || IsReservedWord(text)) {
    return Expected("an expression");
  }
  return Node(first, Form::kName, Name());
}

}  // namespace tenon::script
