#include "tenon/ir/script/statements/function_reader.h"

#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/cleanup/cleanup.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/exits.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/script/statements/assignments.h"
#include "tenon/ir/script/statements/body_builder.h"
#include "tenon/ir/script/statements/header.h"
#include "tenon/ir/script/statements/loops.h"
#include "tenon/ir/script/statements/scoped_calls.h"
#include "tenon/ir/script/statements/signature.h"
#include "tenon/ir/script/values/builtins.h"
#include "tenon/ir/script/values/value.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon::script {
namespace {

constexpr std::pair<std::string_view, Intrinsic> kExits[] = {
    {"return", Intrinsic::kReturn},
    {"T.ret", Intrinsic::kReturn},
    {"T.thread_return", Intrinsic::kReturn},
    {"break", Intrinsic::kBreak},
    {"T.break_loop", Intrinsic::kBreak},
    {"continue", Intrinsic::kContinue},
    {"T.continue_loop", Intrinsic::kContinue},
};

// These calls state what Tenon works out for itself.
constexpr std::string_view kIgnoredCalls[] = {"T.preflattened_buffer", "T.func_name"};

std::optional<Intrinsic> FindExit(std::string_view name) { return FindIn(kExits, name); }

std::vector<std::string> NamesIn(const Syntax& target) {
  if (target.form == Form::kName) return {target.word};
  return Map(target.parts, &Syntax::word);
}

bool HasNamedCall(const Expr& expr) {
  return Contains<Call>(expr, [&](const Call& call) {
    return call.callee == Intrinsic::kCallFunction || call.callee == Intrinsic::kCallExtern;
  });
}

class FunctionReader {
 public:
  FunctionReader(Evaluator& evaluator, Dialect dialect, WiderTypes& wider_types)
      : evaluator_(evaluator), builder_(evaluator, dialect), assignments_(builder_, wider_types) {}

  absl::StatusOr<PrimFunc> Read(const Syntax& definition) {
    if (definition[2].form == Form::kInvalid)
      return evaluator_.Error(definition[2], definition[2].word);
    PrimFunc func{.name = definition.word, .span = evaluator_.SpanOf(definition)};
    Header header(&func);
    declared_result_ = TENON_TRY(ReadResultType(definition, evaluator_));
    assignments_.Survey(definition[2]);
    const absl::StatusOr<Stmt> body = InSuite(definition[2], &header, [&]() -> absl::Status {
      func.params = TENON_TRY(ReadParameters(definition, builder_));
      return absl::OkStatus();
    });
    errors_.Add(body.status());
    TENON_TRY(errors_.status());
    func.body = *body;
    func.result =
        declared_result_.value_or(AlwaysExits(func.body) ? first_result_.value_or(kVoid) : kVoid);
    Header::Scope arguments;
    for (const Param& param : func.params) arguments.defined.insert(param.var);
    for (const Param& param : func.params) {
      if (param.buffer)
        absl::c_copy(DefineSizes(*param.buffer, arguments), std::back_inserter(func.sizes));
    }
    return ReadDirectives(std::move(func));
  }

 private:
  // The macro whose statements are being read.
  struct Expansion {
    int nesting;
    std::optional<Value> result;
  };

  // Reads `suite` after `open`, which may start a loop or define names for it.
  absl::StatusOr<Stmt> InSuite(const Syntax& suite, Header* header,
                               absl::FunctionRef<absl::Status()> open) {
    if (builder_.nesting() > kMaxNesting)
      return evaluator_.Error(suite,
                              absl::StrCat("this is nested more than ", kMaxNesting, " deep"));
    const char* const outer = std::exchange(scope_end_, EndOf(suite));
    const absl::Cleanup restore = [&] { scope_end_ = outer; };
    return builder_.InSuite(header, [&]() -> absl::Status {
      TENON_TRY(open());
      return ReadStatement(suite);
    });
  }

  absl::StatusOr<Stmt> ReadSuite(const Syntax& suite, Header* header = nullptr) {
    return InSuite(suite, header, absl::OkStatus);
  }

  // Binds a failed statement's targets to its error. A later use then repeats that error, which
  // Findings drops as a duplicate, instead of adding an "unknown name".
  void Poison(const Syntax& target, const absl::Status& error) {
    if (target.form == Form::kName && !evaluator_.names().IsBoundInInnermostScope(target.word))
      evaluator_.names().Bind(target.word, {error});
    if (target.form != Form::kTuple) return;
    for (const Syntax& part : target.parts) Poison(part, error);
  }

  absl::Status ReadStatement(const Syntax& stmt) {
    switch (stmt.form) {
      case Form::kSuite:
        for (const Syntax& part : stmt.parts) {
          if (errors_.is_full() || (macro_ != nullptr && macro_->result)) break;
          const absl::Status status = ReadStatement(part);
          if (status.ok()) continue;
          errors_.Add(status);
          if (part.form == Form::kAssign) Poison(part[0], status);
          if (part.form == Form::kInvalid)
            absl::c_for_each(part.parts, [&](const Syntax& name) { Poison(name, status); });
        }
        return absl::OkStatus();
      case Form::kString:
        return absl::OkStatus();
      case Form::kInvalid:
        return evaluator_.Error(stmt, stmt.word);
      case Form::kAssign:
        return ReadAssignment(stmt);
      case Form::kAssert:
        return ReadAssert(stmt);
      case Form::kIf:
        return ReadIf(stmt);
      case Form::kWith:
        return ReadWith(stmt);
      case Form::kFor:
      case Form::kWhile:
        return ReadLoop(stmt);
      case Form::kExit:
        return stmt.word == "return" && macro_ != nullptr
                   ? ReturnFromMacro(stmt)
                   : ReadExit(*FindExit(stmt.word), stmt[0], stmt);
      case Form::kCall:
        return ReadCallStatement(stmt);
      case Form::kFunction:
        if (absl::c_any_of(stmt[0].parts, [&](const Syntax& decorator) {
              return evaluator_.PathOf(decorator) != "T.macro";
            }))
          break;
        builder_.Name(stmt.word, evaluator_.MakeClosure(stmt));
        return absl::OkStatus();
      case Form::kImport:
      case Form::kClass:
        break;
      default:
        // TVM prints T.evaluate(0) in full, but reads the bare number too.
        const Value value = TENON_TRY(evaluator_.Evaluate(stmt));
        if (stmt.form == Form::kNumber || value.is_none()) return absl::OkStatus();
        if (value.As<Expr>() && HasNamedCall(*value.As<Expr>()))
          return builder_.Emit(Evaluate{*value.As<Expr>()}, value.span);
        return evaluator_.Error(stmt, "this value is not used",
                                "store it, or pass it to T.evaluate");
    }
    return evaluator_.Error(stmt, "this cannot stand inside a kernel");
  }

  absl::StatusOr<Expr> ReadCondition(const Syntax& condition) {
    return ToScalarCondition(TENON_TRY(evaluator_.Evaluate(condition)));
  }

  absl::Status ReadLoop(const Syntax& stmt) {
    ++loops_;
    const absl::Cleanup leave = [&] { --loops_; };
    if (stmt.form == Form::kFor)
      return builder_.Emit(
          TENON_TRY(InSuite(stmt[2], nullptr, [&] { return OpenLoops(stmt, builder_); })));
    const Expr condition = TENON_TRY(ReadCondition(stmt[0]));
    TENON_TRY(assignments_.CheckProgress(stmt));
    return builder_.Emit(While{condition, TENON_TRY(ReadSuite(stmt[1]))}, evaluator_.SpanOf(stmt));
  }

  absl::Status ReadIf(const Syntax& stmt) {
    const Value condition = TENON_TRY(evaluator_.Evaluate(stmt[0]));
    if (const std::optional<bool> known = TruthOf(condition)) {
      const Syntax& taken = stmt[*known ? 1 : 2];
      return taken ? ReadStatement(taken) : absl::OkStatus();
    }
    If branch{TENON_TRY(ToScalarCondition(condition))};
    branch.then_body = TENON_TRY(ReadSuite(stmt[1]));
    if (stmt[2]) branch.else_body = TENON_TRY(ReadSuite(stmt[2]));
    return builder_.Emit(std::move(branch), evaluator_.SpanOf(stmt));
  }

  absl::Status ReadAssert(const Syntax& stmt) {
    Assert check{TENON_TRY(ReadCondition(stmt[0])),
                 absl::StrCat("assertion failed: ", stmt[0].text)};
    Tuple parts = stmt[1] ? ToItems(TENON_TRY(evaluator_.Evaluate(stmt[1]))) : Tuple();
    // TVM's newest form is the kind of error, and the pieces of the message.
    if (parts.size() == 2 && parts[1].As<Tuple>()) {
      std::string message;
      for (const Value& piece : *parts[1].As<Tuple>()) message += TENON_TRY(ToText(piece));
      parts = {{std::move(message)}};
    }
    if (!parts.empty()) check.message = TENON_TRY(ToText(parts[0]));
    for (size_t i = 1, end = 0; i < parts.size(); ++i, end += 2) {
      end = check.message.find("{}", end);
      if (i > Assert::kMaxValues || end >= check.message.find('\0'))
        return ErrorAt(parts[i].span, absl::StrCat("a message shows at most ", Assert::kMaxValues,
                                                   " values, each at a {}"));
      check.values.push_back(TENON_TRY(ToScalarInteger(parts[i])));
    }
    return builder_.Emit(std::move(check), evaluator_.SpanOf(stmt));
  }

  absl::Status ReadExit(Intrinsic kind, const Syntax& operand, const Syntax& stmt) {
    const Span span = evaluator_.SpanOf(stmt);
    if (kind != Intrinsic::kReturn)
      return loops_ > 0 ? builder_.Emit(Exit(kind, {}, span))
                        : ErrorAt(span, "this is not inside a loop");
    if (operand.form == Form::kCall && FindExit(evaluator_.PathOf(operand)))
      return ReadCallStatement(operand);
    const Value value = operand ? TENON_TRY(ValueOfStatement(operand)) : Value();
    const DataType declared = declared_result_.value_or(kVoid);
    if (value.is_none() && declared != kVoid)
      return ErrorAt(span, absl::StrCat("this must return a ", declared.name()));
    const Expr result =
        value.is_none() ? Expr()
                        : TENON_TRY(declared != kVoid ? ToExprOf(declared, value) : ToExpr(value));
    const DataType type = result ? result.type() : kVoid;
    if (!first_result_) first_result_ = type;
    if (!declared_result_ && type != *first_result_)
      return ErrorAt(span,
                     absl::StrCat("this returns ", type.name(), ", and an earlier return ",
                                  first_result_->name()),
                     "give the function a result type, as in `def f() -> T.float32`");
    return builder_.Emit(Exit(kind, result, span));
  }

  absl::Status ReturnFromMacro(const Syntax& stmt) {
    if (builder_.nesting() != macro_->nesting)
      return evaluator_.Error(stmt, "a macro cannot return from inside a loop or a branch");
    macro_->result = stmt[0] ? TENON_TRY(ValueOfStatement(stmt[0])) : Value();
    return absl::OkStatus();
  }

  // The function or macro that `call` calls by its name, or null.
  const Closure* ClosureOf(const Syntax& call) {
    if (call.form != Form::kCall) return nullptr;
    const bool is_member = call[0].form == Form::kMember;
    const Syntax& name = is_member ? call[0][0] : call[0];
    const Value* value = name.form == Form::kName ? evaluator_.names().Find(name.word) : nullptr;
    if (value != nullptr && is_member) {
      const auto* owner = value->As<Class>();
      value = owner != nullptr && owner->members->values.contains(call[0].word)
                  ? &owner->members->values.at(call[0].word)
                  : nullptr;
    }
    const Closure* closure = value != nullptr ? value->As<Closure>() : nullptr;
    return closure != nullptr && closure->definition->form == Form::kFunction ? closure : nullptr;
  }

  absl::StatusOr<Value> Expand(Closure macro, const Syntax& call) {
    const Arguments arguments = TENON_TRY(evaluator_.EvaluateArguments(call));
    Expansion expansion{builder_.nesting()};
    TENON_TRY(evaluator_.Enter(macro, arguments, [&](const Syntax& body) {
      assignments_.Survey(body);
      Expansion* const outer = std::exchange(macro_, &expansion);
      const char* const outer_end = std::exchange(scope_end_, EndOf(body));
      absl::Status status = ReadStatement(body);
      macro_ = outer;
      scope_end_ = outer_end;
      return status;
    }));
    return Value{expansion.result.value_or(Value()).held, arguments.span};
  }

  // Evaluates a statement's whole value, which may therefore call a macro that emits statements.
  absl::StatusOr<Value> ValueOfStatement(const Syntax& value) {
    const Closure* closure = ClosureOf(value);
    return closure != nullptr && closure->is_macro ? Expand(*closure, value)
                                                   : evaluator_.Evaluate(value);
  }

  absl::Status ReadWith(const Syntax& stmt) {
    const std::string callee = evaluator_.PathOf(stmt[0]);
    if (callee == "T.block") return ReadBlock(stmt);
    if (callee == "T.init") {
      Block* const block = builder_.header() != nullptr ? builder_.header()->block() : nullptr;
      if (block == nullptr || block->init)
        return evaluator_.Error(stmt[0], "T.init belongs directly inside a block, once");
      const Stmt init = TENON_TRY(ReadSuite(stmt[2]));
      block->init = builder_.WithLetsItUses(init);
      return absl::OkStatus();
    }
    if (!IsScopedCall(callee, stmt[0])) {
      TENON_TRY(evaluator_.Evaluate(stmt[0]));
      return evaluator_.Error(stmt[0], "'with' cannot take this");
    }
    return builder_.Emit(TENON_TRY(
        InSuite(stmt[2], nullptr, [&] { return ReadScopedCall(stmt[0], stmt[1], builder_); })));
  }

  absl::Status ReadBlock(const Syntax& stmt) {
    const Tuple args =
        TENON_TRY(TENON_TRY(evaluator_.EvaluateArguments(stmt[0])).Bind({"name", "no_realize"}, 0));
    Block block{args[0].is_none() ? "" : TENON_TRY(ToText(args[0]))};
    Header header(&block);
    block.body = TENON_TRY(ReadSuite(stmt[2], &header));
    // A later block may bind the same declared variables again.
    for (const MatchBuffer& match : block.matches) {
      for (const Var& size : match.sizes) builder_.scope().defined.erase(size);
    }
    return builder_.Emit(header.FinishBlock(evaluator_.SpanOf(stmt[0])));
  }

  absl::Status ReadCallStatement(const Syntax& stmt) {
    const std::string callee = evaluator_.PathOf(stmt);
    const Span span = evaluator_.SpanOf(stmt);
    if (Header::Handles(callee)) return ReadHeaderCall(stmt, Syntax());
    if (IsScopedCall(callee, stmt)) return ReadScopedCall(stmt, Syntax(), builder_);
    if (absl::c_linear_search(kIgnoredCalls, callee)) return absl::OkStatus();
    const Syntax none;
    const Syntax& first = stmt.parts.size() < 2            ? none
                          : stmt[1].form == Form::kKeyword ? stmt[1][0]
                                                           : stmt[1];
    if (const std::optional<Intrinsic> exit = FindExit(callee)) return ReadExit(*exit, first, stmt);
    if (callee == "T.evaluate" && first.form == Form::kCall && FindExit(evaluator_.PathOf(first)))
      return ReadCallStatement(first);
    if (callee == "T.store" || callee == "T.buffer_store" ||
        (stmt[0].form == Form::kMember && stmt[0].word == "vstore"))
      return ReadStoreCall(stmt);

    const Closure* closure = ClosureOf(stmt);
    const Value value =
        callee == "T.evaluate"
            ? TENON_TRY(TENON_TRY(evaluator_.EvaluateArguments(stmt)).Bind({"value"}, 1))[0]
            : TENON_TRY(closure != nullptr ? Expand(*closure, stmt) : evaluator_.Evaluate(stmt));
    return value.is_none() ? absl::OkStatus()
                           : builder_.Emit(Evaluate{TENON_TRY(ToExpr(value))}, span);
  }

  absl::Status ReadStoreCall(const Syntax& stmt) {
    Arguments call = TENON_TRY(evaluator_.EvaluateArguments(stmt));
    if (call.callee == "T.store") {
      const Tuple args = TENON_TRY(call.Bind({"data", "index", "value", "predicate"}, 3));
      const Value type{TENON_TRY(ToNumber(args[2])).type().name(), args[2].span};
      return builder_.Store(TENON_TRY(CallBuiltin({"T.load", call.span, {type, args[0], args[1]}})),
                            args[2], args[3]);
    }
    const bool is_method = call.callee != "T.buffer_store";
    if (is_method)
      call.positional.insert(call.positional.begin(), TENON_TRY(evaluator_.Evaluate(stmt[0][0])));
    Tuple args = TENON_TRY(call.Bind(
        {"buffer", is_method ? "begin" : "value", is_method ? "value" : "indices", "predicate"},
        3));
    if (!is_method) std::swap(args[1], args[2]);
    return builder_.Store(TENON_TRY(CallBuiltin({"T.BufferLoad", call.span, {args[0], args[1]}})),
                          args[2], args[3]);
  }

  absl::Status ReadHeaderCall(const Syntax& call, const Syntax& target) {
    const Arguments arguments = TENON_TRY(evaluator_.EvaluateArguments(call));
    if (builder_.header() == nullptr) {
      return ErrorAt(
          arguments.span,
          absl::StrCat(arguments.callee,
                       " belongs directly inside a block or function, not in a loop or a branch"));
    }
    Value value = TENON_TRY(builder_.header()->Apply(arguments, NamesIn(target), builder_.scope()));
    if (!target) return absl::OkStatus();
    if (const auto* axes = value.As<Tuple>();
        target.form == Form::kName && axes != nullptr && axes->size() == 1)
      value = Value(axes->front());
    return Unpack(target, value, [&](const Syntax& name, const Value& part) {
      if (name.form != Form::kName) return evaluator_.Error(name, "expected a name");
      builder_.Name(name.word, part);
      return absl::OkStatus();
    });
  }

  absl::Status ReadAssignment(const Syntax& stmt) {
    if (!stmt[2]) return assignments_.Assign(stmt, {}, scope_end_);
    const bool is_plain = stmt.word == "=";
    if (is_plain && stmt[2].form == Form::kCall) {
      const std::string callee = evaluator_.PathOf(stmt[2]);
      if (Header::Handles(callee)) return ReadHeaderCall(stmt[2], stmt[0]);
      if (IsScopedCall(callee, stmt[2])) return ReadScopedCall(stmt[2], stmt[0], builder_);
      if (callee == "T.meta_var" && stmt[0].form != Form::kSubscript)
        return evaluator_.Assign(stmt[0], TENON_TRY(evaluator_.Evaluate(stmt[2])));
    }
    Value value = TENON_TRY(is_plain ? ValueOfStatement(stmt[2]) : evaluator_.ValueAssigned(stmt));
    if (value.is_none() && stmt[1]) return Mismatch(value, "a value");
    return assignments_.Assign(stmt, std::move(value), scope_end_);
  }

  Evaluator& evaluator_;
  BodyBuilder builder_;
  Assignments assignments_;
  const char* scope_end_ = nullptr;  // Where the present scope ends in the source.
  Expansion* macro_ = nullptr;
  int loops_ = 0;
  std::optional<DataType> declared_result_;
  std::optional<DataType> first_result_;
  Findings errors_{kMaxErrors};
};

}  // namespace

absl::StatusOr<PrimFunc> ReadFunction(const Syntax& definition, Dialect dialect,
                                      Evaluator& evaluator) {
  absl::StatusOr<PrimFunc> func;
  // After `s = 0`, only a later `s += X[i]` shows that `s` is a float. Types only widen, so this
  // ends.
  WiderTypes wider_types;
  WiderTypes before;
  do {
    before = wider_types;
    evaluator.kernel() = Evaluator::Kernel{.truncates_integers = dialect == Dialect::kOldest};
    func = FunctionReader(evaluator, dialect, wider_types).Read(definition);
  } while (wider_types != before);
  evaluator.kernel().reset();
  return func;
}

}  // namespace tenon::script
