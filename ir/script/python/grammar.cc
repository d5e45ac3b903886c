#include "tenon/ir/script/python/grammar.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/script/python/expression_grammar.h"
#include "tenon/ir/script/python/lexer.h"
#include "tenon/support/try.h"

namespace tenon::script {
namespace {

// After a failure, Statement() skips what is left of the statement.
class StatementGrammar : public ExpressionGrammar {
 public:
  using ExpressionGrammar::ExpressionGrammar;

  Syntax Statements() {
    Syntax suite{Form::kSuite, "", Peek().text};
    while (Peek().kind != TokenKind::kDedent && Peek().kind != TokenKind::kEnd) {
      suite.parts.push_back(Statement());
    }
    return suite;
  }

 private:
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

  // The names that a skipped statement may assign. It errs toward too many: all before an
  // assignment's operator, and all after `for` or `as`.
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

  // A `try` is read as if nothing were raised, so its `except` clauses are skipped.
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
      if (!is_class) definition.parts[1].parts.clear();  // The parameters may be half read.
      definition.parts.back() = std::exchange(failure_, {});
      at_ = first;
      if (Peek().kind != TokenKind::kDedent && Peek().kind != TokenKind::kEnd) SkipStatement();
    }
    definition.parts.push_back(std::move(result));
    definition.parts.push_back(std::move(sizes));
    return definition;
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
};

}  // namespace

absl::StatusOr<Syntax> ParseSyntax(const std::shared_ptr<const Source>& source) {
  return StatementGrammar(TENON_TRY(Tokenize(source))).Statements();
}

}  // namespace tenon::script
