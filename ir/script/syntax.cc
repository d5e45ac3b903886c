#include "tenon/ir/script/syntax.h"

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "tenon/ir/argument.h"
#include "tenon/ir/script/lexer.h"
#include "tenon/ir/try.h"

namespace tenon::script {
namespace {

constexpr std::string_view kReserved[] = {
    "and",    "as",   "assert", "async",  "await",  "break",   "class",    "continue",
    "def",    "del",  "elif",   "else",   "except", "finally", "for",      "from",
    "global", "if",   "import", "in",     "is",     "lambda",  "nonlocal", "not",
    "or",     "pass", "raise",  "return", "try",    "while",   "with",     "yield",
};

constexpr size_t kMaxClauses = 8;

constexpr int kNotPrecedence = 3;
constexpr int kComparisonPrecedence = 4;
constexpr int kUnaryPrecedence = 11;

// A chain with more operators than the first is cut into pieces of the second, so that no walk of
// it recurses far. The gap keeps a printed piece from being cut again.
constexpr size_t kLongestChain = 900;
constexpr size_t kPieceLength = 450;

// 0 for what is no binary operator.
int PrecedenceOf(std::string_view op) {
  constexpr std::pair<std::string_view, int> kPrecedences[] = {
      {"+", 9},  {"*", 10}, {"-", 9},  {"//", 10}, {"%", 10}, {"/", 10},  {"**", 12}, {"<", 4},
      {"<=", 4}, {">", 4},  {">=", 4}, {"==", 4},  {"!=", 4}, {"|", 5},   {"^", 6},   {"&", 7},
      {"<<", 8}, {">>", 8}, {"or", 1}, {"is", 4},  {"in", 4}, {"not", 4}, {"and", 2},
  };
  if (op.empty() || op[0] == ',' || op[0] == ')' || op[0] == ']') return 0;
  for (const auto& [spelling, precedence] : kPrecedences) {
    if (spelling[0] == op[0] && spelling == op) return precedence;
  }
  return 0;
}

// After the first failure in a statement the parser sees only kEnd, so every
// rule unwinds without checking, and Statement() then skips what is left.
class Parser {
 public:
  explicit Parser(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

  Syntax Statements() {
    Syntax suite{Form::kSuite, "", Peek().text};
    while (Peek().kind != TokenKind::kDedent && Peek().kind != TokenKind::kEnd) {
      suite.parts.push_back(Statement());
    }
    return suite;
  }

 private:
  const Token& Peek(size_t ahead = 0) const {
    return failure_ ? tokens_.back() : tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
  }
  [[gnu::always_inline]] bool At(std::string_view text) const { return Peek().text == text; }
  bool AtLineEnd() const { return Peek().kind == TokenKind::kNewline || At(";"); }

  [[gnu::always_inline]] bool Accept(std::string_view text) { return At(text) && ++at_ != 0; }
  bool Accept(TokenKind kind) { return Peek().kind == kind && ++at_ != 0; }

  Syntax Fail(std::string message) {
    if (!failure_) failure_ = {Form::kInvalid, std::move(message), Peek().text};
    return {};
  }

  Syntax Expected(std::string_view what) {
    if (Peek().kind == TokenKind::kIndent) return Fail(std::string(kUnexpectedIndentation));
    if (Peek().text.empty()) return Fail(absl::StrCat("expected ", what));
    return Fail(absl::StrCat("expected ", what, ", not '", Peek().text.substr(0, 40), "'"));
  }

  void Expect(std::string_view text) {
    if (!Accept(text)) Expected(absl::StrCat("'", text, "'"));
  }

  std::string Name() {
    const Token token = Peek();
    if (IsReservedWord(token.text) || !Accept(TokenKind::kName)) Expected("a name");
    return std::string(token.text);
  }

  // A node over the tokens from `first` on.
  template <class... Parts>
  Syntax Node(size_t first, Form form, std::string_view word, Parts&&... parts) {
    std::vector<Syntax> list;
    list.reserve(sizeof...(parts));
    (list.push_back(std::forward<Parts>(parts)), ...);
    return NodeOf(first, form, word, std::move(list));
  }

  Syntax NodeOf(size_t first, Form form, std::string_view word, std::vector<Syntax> parts) {
    if (failure_) return {};
    const std::string_view last = tokens_[std::max(at_, first + 1) - 1].text;
    Syntax node{
        form, std::string(word), {tokens_[first].text.begin(), last.end()}, std::move(parts)};
    if (form >= Form::kSuite) return node;
    // Each piece is inside those before it.
    for (size_t i = 0; form == Form::kPieces && i < node.parts.size(); ++i)
      node.parts[i].depth += i;
    for (const Syntax& part : node.parts) {
      node.depth = std::max(node.depth, part.depth + 1);
      node.size += part.size;
    }
    if (node.depth <= kMaxExpressionDepth) return node;
    return Fail(absl::StrCat("this expression is more than ", kMaxExpressionDepth,
                             " operations deep; name some of its parts"));
  }

  template <class Rule>
  Syntax Nested(Rule rule) {
    if (nesting_ >= kMaxNesting) {
      return Fail(absl::StrCat("this is nested more than ", kMaxNesting, " deep"));
    }
    ++nesting_;
    Syntax node = rule();
    --nesting_;
    return node;
  }

  // Comma-separated items up to and including `closing`.
  template <class Rule>
  void Items(std::string_view closing, Rule item) {
    while (!failure_ && !At(closing)) {
      item();
      if (!Accept(",")) break;
    }
    Expect(closing);
  }

  Syntax Statement() {
    const size_t first = at_;
    Syntax statement = Compound();
    if (!failure_) return statement;
    Syntax invalid = std::exchange(failure_, {});
    at_ = first;
    SkipStatement();
    invalid.parts = EffectsOfSkipped(first);
    return invalid;
  }

  // Errs toward too many names: all before an assignment's operator, and after `for` or `as`.
  std::vector<Syntax> EffectsOfSkipped(size_t first) const {
    std::vector<Syntax> effects;
    size_t targets = first;
    for (size_t i = first, brackets = 0; i < at_; ++i) {
      const Token& token = tokens_[i];
      const bool is_symbol = token.kind == TokenKind::kSymbol;
      if (is_symbol)
        brackets += absl::StrContains("([{", token.text) - absl::StrContains(")]}", token.text);
      if (token.text == "prim_func" && tokens_[targets].text == "@")
        effects.push_back({Form::kMember, "prim_func", token.text});
      const bool assigns =
          brackets == 0 &&
          ((is_symbol && token.text.ends_with('=') && PrecedenceOf(token.text) == 0) ||
           (token.text == "in" && tokens_[targets].text == "for"));
      for (; assigns && targets < i; ++targets) {
        if (tokens_[targets].kind == TokenKind::kName)
          effects.push_back(
              {Form::kName, std::string(tokens_[targets].text), tokens_[targets].text});
      }
      if (token.text == "as")
        effects.push_back({Form::kName, std::string(tokens_[i + 1].text), tokens_[i + 1].text});
      if (token.text.empty() || token.text == ";") targets = i + 1;
    }
    return effects;
  }

  void SkipStatement() {
    while (Peek().kind != TokenKind::kIndent && !Accept(TokenKind::kNewline)) ++at_;
    if (!Accept(TokenKind::kIndent)) return;
    for (int depth = 1; depth > 0; ++at_) {
      depth += (Peek().kind == TokenKind::kIndent) - (Peek().kind == TokenKind::kDedent);
    }
  }

  Syntax Compound() {
    const size_t first = at_;
    if (At("@") || At("def") || At("class")) return Definition();
    if (Accept("if")) return IfChain(first);
    if (Accept("with")) return WithItems(first);
    if (Accept("try")) return Try(first);
    if (Accept("while")) {
      Syntax condition = Expression();
      return Node(first, Form::kWhile, "", std::move(condition), Suite());
    }
    if (Accept("for")) {
      Syntax target = LoopTarget();
      Syntax iterable = Expression();
      return Node(first, Form::kFor, "", std::move(target), std::move(iterable), Suite());
    }
    return SimpleLine();
  }

  // Up to and including the `in`.
  Syntax LoopTarget() {
    Syntax target = List([&] {
      const size_t first = at_;
      return Accept("*") ? Node(first, Form::kStarred, "*", Postfix()) : Postfix();
    });
    Expect("in");
    return target;
  }

  Syntax Suite() {
    Expect(":");
    return Nested([&]() -> Syntax {
      if (!Accept(TokenKind::kNewline)) return Node(at_, Form::kSuite, "", SimpleLine());
      if (!Accept(TokenKind::kIndent)) return Fail("expected an indented block");
      Syntax suite = Statements();
      Accept(TokenKind::kDedent);
      return suite;
    });
  }

  Syntax IfChain(size_t first) {
    Syntax condition = Expression();
    Syntax then_suite = Suite();
    Syntax else_suite;
    if (Accept("elif")) {
      else_suite = Nested([&] { return IfChain(at_ - 1); });
    } else if (Accept("else")) {
      else_suite = Suite();
    }
    return Node(first, Form::kIf, "", std::move(condition), std::move(then_suite),
                std::move(else_suite));
  }

  // Read as if nothing were raised.
  Syntax Try(size_t first) {
    std::vector<Syntax> suites;
    suites.push_back(Suite());
    while (At("except")) SkipStatement();
    for (const std::string_view clause : {"else", "finally"}) {
      if (Accept(clause)) suites.push_back(Suite());
    }
    return NodeOf(first, Form::kSuite, "", std::move(suites));
  }

  Syntax WithItems(size_t first) {
    Syntax context = Expression();
    Syntax target = Accept("as") ? Postfix() : Syntax();
    Syntax suite = Accept(",") ? Nested([&] { return WithItems(at_); }) : Suite();
    return Node(first, Form::kWith, "", std::move(context), std::move(target), std::move(suite));
  }

  // A broken definition keeps its decorators, which tell whether it matters.
  Syntax Definition() {
    Syntax decorators{Form::kTuple};
    while (Accept("@")) {
      decorators.parts.push_back(Expression());
      if (!Accept(TokenKind::kNewline)) return Expected("the end of the line");
    }
    const size_t first = at_;
    const bool is_class = At("class");
    if (!Accept("class")) Expect("def");
    Syntax definition{is_class ? Form::kClass : Form::kFunction, "", Peek().text};
    definition.word = Name();
    definition.parts.push_back(std::move(decorators));
    Syntax sizes = Accept("[") ? Parameters("]") : Syntax();
    Syntax result;
    if (!is_class) {
      Expect("(");
      definition.parts.push_back(Parameters(")"));
      if (Accept("->")) result = Expression();
    } else if (Accept("(")) {
      Items(")", [&] { Argument(); });
    }
    definition.parts.push_back(Suite());
    if (failure_) {
      if (!is_class) definition.parts[1].parts.clear();  // They may be half read.
      definition.parts.back() = std::exchange(failure_, {});
      at_ = first;
      if (Peek().kind != TokenKind::kDedent && Peek().kind != TokenKind::kEnd) SkipStatement();
    }
    definition.parts.push_back(std::move(result));
    definition.parts.push_back(std::move(sizes));
    return definition;
  }

  Syntax Parameters(std::string_view closing) {
    Syntax parameters{Form::kTuple};
    Items(closing, [&] {
      const size_t first = at_;
      const std::string_view stars = Accept("**") ? "**" : Accept("*") ? "*" : "=";
      if (Accept("/") || (stars == "*" && At(","))) return;
      Syntax name = Node(first, Form::kName, Name());
      Syntax annotation = closing != ":" && Accept(":") ? Expression() : Syntax();
      parameters.parts.push_back(Node(first, Form::kAssign, stars, std::move(name),
                                      std::move(annotation),
                                      Accept("=") ? Expression() : Syntax()));
    });
    return parameters;
  }

  Syntax SimpleLine() {
    const size_t first = at_;
    std::vector<Syntax> statements;
    do {
      statements.push_back(Simple());
    } while (Accept(";") && !AtLineEnd());
    if (!Accept(TokenKind::kNewline)) return Expected("the end of the line");
    if (statements.size() == 1) return std::move(statements.front());
    return NodeOf(first, Form::kSuite, "", std::move(statements));
  }

  Syntax Simple() {
    const size_t first = at_;
    if (Accept("pass")) return Node(first, Form::kSuite, "");
    if (At("import") || At("from")) return Import();
    if (Accept("...")) return Node(first, Form::kSuite, "");
    if (Accept("break") || Accept("continue"))
      return Node(first, Form::kExit, tokens_[first].text, Syntax());
    if (Accept("return"))
      return Node(first, Form::kExit, "return", AtLineEnd() ? Syntax() : Expressions());
    if (Accept("assert")) {
      Syntax condition = Expression();
      return Node(first, Form::kAssert, "", std::move(condition),
                  Accept(",") ? Expression() : Syntax());
    }
    Syntax target = Expressions();
    Syntax annotation = Accept(":") ? Expression() : Syntax();
    const std::string_view op = Peek().text;
    if (Peek().kind != TokenKind::kSymbol || !op.ends_with('=')) {
      if (!annotation) return target;
      return Node(first, Form::kAssign, "=", std::move(target), std::move(annotation), Syntax());
    }
    ++at_;
    Syntax value = Expressions();
    if (op != "=" || !At("=")) {
      return Node(first, Form::kAssign, op, std::move(target), std::move(annotation),
                  std::move(value));
    }
    // `a = b = value` goes through a name that no script can write.
    std::vector<Syntax> targets = {std::move(target)};
    while (Accept("=")) targets.push_back(std::exchange(value, Expressions()));
    const Syntax shared = Node(first, Form::kName, "shared value");
    std::vector<Syntax> assignments = {
        Node(first, Form::kAssign, op, shared, Syntax(), std::move(value))};
    for (Syntax& each : targets)
      assignments.push_back(Node(first, Form::kAssign, op, std::move(each), Syntax(), shared));
    return NodeOf(first, Form::kSuite, "", std::move(assignments));
  }

  Syntax Import() {
    const size_t first = at_;
    const auto dotted = [&] {
      std::string path = Name();
      while (Accept(".")) absl::StrAppend(&path, ".", Name());
      return path;
    };
    const std::string package = Accept("from") ? dotted() + "." : "";
    Expect("import");
    const bool bracketed = Accept("(");
    std::vector<Syntax> names;
    do {
      std::string path = dotted();
      const bool renamed = Accept("as");
      if (!renamed) path = path.substr(0, path.find('.'));
      names.push_back(Node(first, Form::kKeyword, renamed ? Name() : path,
                           Node(first, Form::kName, package + path)));
    } while (Accept(",") && !At(")"));
    if (bracketed) Expect(")");
    return NodeOf(first, Form::kImport, "", std::move(names));
  }

  // One item, or a tuple without brackets.
  template <class Rule>
  Syntax List(Rule item) {
    const size_t first = at_;
    Syntax only = item();
    if (!At(",")) return only;
    std::vector<Syntax> items;
    items.push_back(std::move(only));
    while (Accept(",") && !AtLineEnd() && !At(")") && !At("]") && !At("=") && !At("in")) {
      items.push_back(item());
    }
    return NodeOf(first, Form::kTuple, "", std::move(items));
  }

  Syntax Expressions() {
    return List([&] { return MaybeStarred(); });
  }

  Syntax MaybeStarred() {
    const size_t first = at_;
    if (Accept("*")) return Node(first, Form::kStarred, "*", Expression());
    Syntax value = Expression();
    return At("for") ? Comprehension(first, std::move(value)) : std::move(value);
  }

  Syntax Comprehension(size_t first, Syntax value) {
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

  Syntax Expression() {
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

  // An operator and its right operand.
  struct Link {
    std::string_view op;
    Syntax right;
    size_t end;
  };

  Syntax Operators(int least) {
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
        right = Node(first, Form::kBinary, std::exchange(op, "and"), std::move(middle),
                     std::move(right));
      }
      links.push_back({op, std::move(right), at_});
    }
    return links.empty() ? std::move(left) : Joined(first, std::move(left), links);
  }

  Syntax Joined(size_t first, Syntax left, std::vector<Link>& links) {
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

  Syntax Unary(int least) {
    const size_t first = at_;
    const std::string_view op = Peek().text;
    const bool is_not = least <= kNotPrecedence && Accept("not");
    if (!is_not && !Accept("-") && !Accept("+") && !Accept("~")) return Postfix();
    return Node(first, Form::kUnary, op,
                Nested([&] { return Operators(is_not ? kNotPrecedence : kUnaryPrecedence); }));
  }

  Syntax Postfix() {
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

  Syntax Argument() {
    const size_t first = at_;
    if (Accept("**")) return Node(first, Form::kStarred, "**", Expression());
    if (Peek(1).text != "=") return MaybeStarred();
    const std::string keyword = Name();
    Expect("=");
    return Node(first, Form::kKeyword, keyword, Expression());
  }

  Syntax Slice() {
    const size_t first = at_;
    const auto bound = [&] { return At(":") || At(",") || At("]") ? Syntax() : Expression(); };
    Syntax start = At(":") ? Syntax() : MaybeStarred();
    if (!Accept(":")) return start;
    Syntax stop = bound();
    return Node(first, Form::kSlice, "", std::move(start), std::move(stop),
                Accept(":") ? bound() : Syntax());
  }

  Syntax Atom() {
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

  std::vector<Token> tokens_;
  size_t at_ = 0;
  int nesting_ = 0;
  Syntax failure_;
};

}  // namespace

std::shared_ptr<const Source> SourceOf(std::string_view name, std::string_view text) {
  return std::make_shared<const Source>(
      std::string(name),
      absl::StrReplaceAll(absl::StripPrefix(text, "\xEF\xBB\xBF"), {{"\r\n", "\n"}, {"\r", "\n"}}));
}

absl::StatusOr<Syntax> ParseSyntax(const std::shared_ptr<const Source>& source) {
  return Parser(TENON_TRY(Tokenize(source))).Statements();
}

bool IsReservedWord(std::string_view word) {
  return word.size() > 1 && absl::c_any_of(kReserved, [&](std::string_view reserved) {
           return reserved[0] == word[0] && reserved == word;
         });
}

void ForEachPart(const Syntax& root, absl::FunctionRef<void(const Syntax&)> visit) {
  visit(root);
  for (const Syntax& part : root.parts) ForEachPart(part, visit);
}

const char* EndOf(const Syntax& stmt) {
  const bool is_open = stmt.form == Form::kSuite && !stmt.parts.empty();
  return is_open ? EndOf(stmt.parts.back()) : stmt.text.end();
}

}  // namespace tenon::script
