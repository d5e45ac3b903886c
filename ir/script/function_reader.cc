

#include "tenon/ir/script/function_reader.h"

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/script/builtins.h"
#include "tenon/ir/script/header.h"
#include "tenon/ir/script/operators.h"
#include "tenon/ir/script/value.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/try.h"
#include "tenon/ir/visit.h"

namespace tenon::script {
namespace {

constexpr std::pair<std::string_view, LoopKind> kLoopKinds[] = {
    {"range", LoopKind::kSerial},        {"T.serial", LoopKind::kSerial},
    {"T.parallel", LoopKind::kParallel}, {"T.vectorized", LoopKind::kVectorized},
    {"T.unroll", LoopKind::kUnrolled},   {"T.thread_binding", LoopKind::kThreadBound},
};

// Calls that act on the rest of their suite, or on the body of their `with`.
constexpr std::string_view kScopedCalls[] = {
    "T.alloc_buffer",  "T.allocate", "T.decl_buffer", "T.attr",
    "T.launch_thread", "T.realize",  "T.LetStmt",
};

// The statements of one indented suite, as they are read.
struct Suite {
  std::vector<Stmt> stmts;
  // Statements that take all of `stmts` from some position on as their body.
  std::vector<std::pair<size_t, Stmt>> wrappers;
  Header* header = nullptr;  // If the suite is directly a function's or a block's.
};

Stmt WithBody(const Stmt& wrapper, const Stmt& body) {
  return MapChildren(wrapper, [&](const Stmt& /*placeholder*/) { return body; });
}

Value Zero(const Span& span) { return {Literal{Scalar::FromInt(kInt64, 0)}, span}; }

std::vector<std::string> NamesIn(const Syntax& target) {
  if (target.form == Form::kName) return {target.word};
  std::vector<std::string> names;
  names.reserve(target.parts.size());
  for (const Syntax& part : target.parts) names.push_back(part.word);
  return names;
}

bool UsesName(const Syntax& syntax, const std::string& name) {
  return (syntax.form == Form::kName && syntax.word == name) ||
         absl::c_any_of(syntax.parts, [&](const Syntax& part) { return UsesName(part, name); });
}

class FunctionReader {
 public:
  explicit FunctionReader(Evaluator& evaluator) : evaluator_(evaluator) {}

  absl::StatusOr<PrimFunc> Read(const Syntax& definition) {
    if (definition[2].form == Form::kInvalid)
      return evaluator_.Error(definition[2], definition[2].word);
    PrimFunc func{.name = definition.word, .span = evaluator_.SpanOf(definition)};
    Header header(&func);
    func.body = TENON_TRY(InSuite(
        &header,
        [&]() -> absl::Status {
          for (const Syntax& parameter : definition[1].parts)
            func.params.push_back(TENON_TRY(ReadParameter(parameter)));
          return ReadStatement(definition[2]);
        }));
    Header::Scope arguments;
    for (const Param& param : func.params) arguments.defined.insert(param.var);
    for (const Param& param : func.params) {
      if (!param.buffer) continue;
      for (const Var& size : DefineSizes(*param.buffer, arguments)) func.sizes.push_back(size);
    }
    return func;
  }

 private:
  absl::StatusOr<Param> ReadParameter(const Syntax& parameter) {
    const std::string& name = parameter[0].word;
    const Span span = evaluator_.SpanOf(parameter[0]);
    if (evaluator_.IsBoundInInnermostScope(name))
      return ErrorAt(span, absl::StrCat("two parameters are named '", name, "'"));
    if (!parameter[1]) {
      return ErrorAt(span, absl::StrCat("the parameter '", name, "' needs a type"),
                     "such as T.Buffer((16,), \"float32\"), T.handle or T.int32");
    }
    const Value type = TENON_TRY(evaluator_.Evaluate(parameter[1]));
    if (const auto* declared = type.As<BufferDeclaration>()) {
      if (declared->node.is_view) return ErrorAt(span, "a parameter cannot have another's data");
      BufferNode node = declared->node;
      node.name = name;
      node.span = span;
      const Buffer buffer(std::move(node));
      Name(name, {buffer, span});
      return Param{Var(absl::StrCat(name, "_handle"), kHandle, span), buffer};
    }
    const DataType scalar = TENON_TRY(AnnotatedType(type));
    if (scalar.is_vector() || scalar == kVoid) return Mismatch(type, "a buffer or a scalar type");
    return Param{DefineVar(name, scalar, span)};
  }

  static absl::StatusOr<DataType> AnnotatedType(const Value& annotation) {
    if (const auto* declared = annotation.As<VarDeclaration>()) return declared->type;
    return ToDataType(annotation);
  }

  void Name(const std::string& name, Value value) {
    if (const auto* buffer = value.As<Buffer>(); buffer != nullptr && !(*buffer)->is_view) {
      evaluator_.SetElementType((*buffer)->data, (*buffer)->dtype);
      if (nesting_ == 1) DefineSizes(**buffer, scope_);
    }
    evaluator_.Bind(name, std::move(value));
  }

  Var DefineVar(const std::string& name, DataType type, const Span& span) {
    Var var(name, type, span);
    scope_.defined.insert(var);
    Name(name, {var, span});
    return var;
  }

  // Collects what `read` emits, in a scope of its own.
  absl::StatusOr<Stmt> InSuite(Header* header, absl::FunctionRef<absl::Status()> read) {
    Suite suite{.header = header};
    Suite* const outer = std::exchange(suite_, &suite);
    const int outer_nesting = nesting_++;
    evaluator_.PushScope();
    const absl::Status status = read();
    evaluator_.PopScope();
    nesting_ = outer_nesting;
    suite_ = outer;
    TENON_TRY(status);
    for (const auto& [start, wrapper] : std::views::reverse(suite.wrappers)) {
      const Stmt body = Seq({suite.stmts.begin() + start, suite.stmts.end()});
      suite.stmts.resize(start);
      suite.stmts.push_back(WithBody(wrapper, body));
    }
    return Seq(suite.stmts);
  }

  absl::StatusOr<Stmt> ReadSuite(const Syntax& suite, Header* header = nullptr) {
    return InSuite(header, [&] { return ReadStatement(suite); });
  }

  template <class Node>
  absl::Status Emit(Node node, const Span& span) {
    suite_->stmts.emplace_back(std::move(node), span);
    return absl::OkStatus();
  }

  // Makes the rest of the suite the body of `node`.
  template <class Node>
  absl::Status Wrap(Node node, const Span& span) {
    if (++nesting_ > kMaxNesting)
      return ErrorAt(span, absl::StrCat("this is nested more than ", kMaxNesting, " deep"));
    node.body = Seq({});
    suite_->wrappers.emplace_back(suite_->stmts.size(), Stmt(std::move(node), span));
    return absl::OkStatus();
  }

  absl::StatusOr<Expr> ReadCondition(const Syntax& condition) {
    return ToScalarCondition(TENON_TRY(evaluator_.Evaluate(condition)));
  }

  absl::Status ReadStatement(const Syntax& stmt) {
    const Span span = evaluator_.SpanOf(stmt);
    switch (stmt.form) {
      case Form::kSuite:
        for (const Syntax& part : stmt.parts) TENON_TRY(ReadStatement(part));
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
        suite_->stmts.push_back(TENON_TRY(InSuite(nullptr, [&] { return ReadFor(stmt); })));
        return absl::OkStatus();
      case Form::kWhile: {
        const Expr condition = TENON_TRY(ReadCondition(stmt[0]));
        return Emit(While{condition, TENON_TRY(ReadSuite(stmt[1]))}, span);
      }
      case Form::kCall:
        return ReadCallStatement(stmt);
      case Form::kImport:
      case Form::kFunction:
      case Form::kClass:
        return evaluator_.Error(stmt, "this cannot stand inside a kernel");
      default:
        TENON_TRY(evaluator_.Evaluate(stmt));
        return evaluator_.Error(stmt, "this value is not used",
                                "store it, or pass it to T.evaluate");
    }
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
    return Emit(std::move(branch), evaluator_.SpanOf(stmt));
  }

  absl::Status ReadAssert(const Syntax& stmt) {
    Assert check{
        TENON_TRY(ReadCondition(stmt[0])), absl::StrCat("assertion failed: ", stmt[0].text)};
    const Tuple parts = stmt[1] ? ToItems(TENON_TRY(evaluator_.Evaluate(stmt[1]))) : Tuple();
    if (!parts.empty()) check.message = TENON_TRY(ToText(parts[0]));
    for (size_t i = 1, end = 0; i < parts.size(); ++i, end += 2) {
      end = check.message.find("{}", end);
      if (i > Assert::kMaxValues || end >= check.message.find('\0'))
        return ErrorAt(parts[i].span, absl::StrCat("a message shows at most ", Assert::kMaxValues,
                                                   " values, each at a {}"));
      check.values.push_back(TENON_TRY(ToScalarInteger(parts[i])));
    }
    return Emit(std::move(check), evaluator_.SpanOf(stmt));
  }

  absl::Status ReadFor(const Syntax& stmt) {
    const std::string callee = evaluator_.PathOf(stmt[1]);
    const auto* kind =
        absl::c_find_if(kLoopKinds, [&](const auto& entry) { return entry.first == callee; });
    if (kind == std::end(kLoopKinds) && callee != "T.grid") {
      return evaluator_.Error(
          stmt[1], "a kernel cannot loop over this",
          "use range, T.grid, T.serial, T.parallel, T.vectorized, T.unroll or T.thread_binding");
    }
    const Arguments call = TENON_TRY(evaluator_.EvaluateArguments(stmt[1]));
    const std::span<const Syntax> names =
        stmt[0].form == Form::kTuple ? std::span(stmt[0].parts) : std::span(&stmt[0], 1);
    const size_t count = callee == "T.grid" ? call.positional.size() : 1;
    if (names.size() != count) {
      return evaluator_.Error(
          stmt[0], absl::StrCat(count, " loop(s) need as many names, not ", names.size()));
    }
    for (size_t i = 0; i < count; ++i) {
      if (names[i].form != Form::kName) return evaluator_.Error(names[i], "expected a name");
      const Span span = evaluator_.SpanOf(names[i]);
      if (callee == "T.grid") {
        TENON_TRY(OpenLoop(names[i].word,
                           TENON_TRY(MakeRange(Zero(span), call.positional[i], span)), {}, span));
      } else {
        TENON_TRY(ReadLoopArguments(names[i].word, kind->second, call, span));
      }
    }
    return ReadStatement(stmt[2]);
  }

  absl::Status ReadLoopArguments(const std::string& name, LoopKind kind, const Arguments& call,
                                 const Span& span) {
    const bool is_thread = kind == LoopKind::kThreadBound;
    Tuple args = TENON_TRY(call.Bind({"start", "stop", is_thread ? "thread" : "step", "annotations"}, 1));
    if (is_thread && args[1].As<std::string>()) std::swap(args[1], args[2]);
    if (args[1].is_none()) args[1] = std::exchange(args[0], Zero(span));
    For loop{.kind = kind, .annotations = TENON_TRY(ToAnnotations(args[3]))};
    if (is_thread) loop.thread = TENON_TRY(ToText(args[2]));
    const Range range = TENON_TRY(MakeRange(args[0], args[1], call.span));
    const int64_t step = is_thread || args[2].is_none() ? 1 : TENON_TRY(ToConstantInt(args[2]));
    if (step == 1) return OpenLoop(name, range, std::move(loop), span);
    if (step == 0 || step < -INT32_MAX || step > INT32_MAX)
      return Mismatch(args[2], "a nonzero 32-bit step");
    // A stepped loop counts its iterations, and derives the variable.
    const DataType type =
        range.min.type().is_signed() && range.min.type().bits >= 32 ? range.min.type() : kInt64;
    const Expr start = TENON_TRY(ToExprOf(type, args[0]));
    const Expr stop = TENON_TRY(ToExprOf(type, args[1]));
    const Expr length = step < 0 ? start - stop : stop - start;
    TENON_TRY(OpenLoop(name, {IntConstant(type, 0), CeilDiv(length, std::abs(step))},
                       std::move(loop), span));
    const Expr value = start + suite_->wrappers.back().second.As<For>()->var * step;
    return Emit(LetStmt{DefineVar(name, type, span), value}, span);
  }

  absl::Status OpenLoop(const std::string& name, const Range& range, For loop, const Span& span) {
    loop.var = DefineVar(name, range.min.type(), span);
    loop.min = range.min;
    loop.extent = range.extent;
    scope_.ranges[loop.var] = range;
    return Wrap(std::move(loop), span);
  }

  absl::Status ReadWith(const Syntax& stmt) {
    const std::string callee = evaluator_.PathOf(stmt[0]);
    if (callee == "T.block") return ReadBlock(stmt);
    if (callee == "T.init") {
      Block* const block = suite_->header != nullptr ? suite_->header->block() : nullptr;
      if (block == nullptr || block->init) {
        return evaluator_.Error(stmt[0], "T.init belongs directly inside a block, once");
      }
      const Stmt init = TENON_TRY(ReadSuite(stmt[2]));
      block->init = WithLetsItUses(init);
      return absl::OkStatus();
    }
    if (!absl::c_linear_search(kScopedCalls, callee)) {
      TENON_TRY(evaluator_.Evaluate(stmt[0]));
      return evaluator_.Error(stmt[0], "'with' cannot take this");
    }
    suite_->stmts.push_back(TENON_TRY(InSuite(
        nullptr,
        [&]() -> absl::Status {
          TENON_TRY(ReadScopedCall(stmt[0], stmt[1]));
          return ReadStatement(stmt[2]);
        })));
    return absl::OkStatus();
  }

  // An initializer runs apart from the body, so it gets its own copy of the lets above it.
  Stmt WithLetsItUses(Stmt init) const {
    bool copied = false;
    for (const Stmt& earlier : std::views::reverse(suite_->stmts)) {
      const auto* let = earlier.As<LetStmt>();
      bool used = false;
      if (let != nullptr)
        ForEachExpr(init, [&](const Expr& expr) { used = used || expr == let->var; });
      if (used) init = Seq({earlier, init});
      copied = copied || used;
    }
    return copied ? Clone(init) : init;
  }

  absl::Status ReadBlock(const Syntax& stmt) {
    const Tuple args =
        TENON_TRY(TENON_TRY(evaluator_.EvaluateArguments(stmt[0])).Bind({"name", "no_realize"}, 0));
    Block block{args[0].is_none() ? "" : TENON_TRY(ToText(args[0]))};
    Header header(&block);
    block.body = TENON_TRY(ReadSuite(stmt[2], &header));
    // A later block may bind the same declared variables again.
    for (const MatchBuffer& match : block.matches) {
      for (const Var& size : match.sizes) scope_.defined.erase(size);
    }
    return Emit(std::move(block), evaluator_.SpanOf(stmt[0]));
  }

  absl::Status ReadCallStatement(const Syntax& stmt) {
    const std::string callee = evaluator_.PathOf(stmt);
    const Span span = evaluator_.SpanOf(stmt);
    if (Header::Handles(callee)) return ReadHeaderCall(stmt, Syntax());
    if (absl::c_linear_search(kScopedCalls, callee)) return ReadScopedCall(stmt, Syntax());
    if (stmt[0].form == Form::kMember && stmt[0].word == "vstore") {
      const Value buffer = TENON_TRY(evaluator_.Evaluate(stmt[0][0]));
      if (!buffer.As<Buffer>()) return Mismatch(buffer, "a buffer");
      const Tuple args = TENON_TRY(
          TENON_TRY(evaluator_.EvaluateArguments(stmt)).Bind({"indices", "value", "predicate"}, 2));
      return Store({TENON_TRY(SelectElements(*buffer.As<Buffer>(), ToItems(args[0]), span)), span},
                   args[1], args[2]);
    }
    if (callee == "T.store") {
      const Tuple args = TENON_TRY(
          TENON_TRY(evaluator_.EvaluateArguments(stmt)).Bind({"data", "index", "value"}, 3));
      const Value type{TENON_TRY(ToNumber(args[2])).type().name(), args[2].span};
      return Store(TENON_TRY(CallBuiltin({"T.load", span, {type, args[0], args[1]}})), args[2], {});
    }
    if (callee == "T.evaluate") {
      const Tuple args =
          TENON_TRY(TENON_TRY(evaluator_.EvaluateArguments(stmt)).Bind({"value"}, 1));
      return Emit(Evaluate{TENON_TRY(ToExpr(args[0]))}, span);
    }
    return Emit(Evaluate{TENON_TRY(ToExpr(TENON_TRY(evaluator_.Evaluate(stmt))))}, span);
  }

  absl::Status ReadHeaderCall(const Syntax& call, const Syntax& target) {
    const Arguments arguments = TENON_TRY(evaluator_.EvaluateArguments(call));
    if (suite_->header == nullptr) {
      return ErrorAt(arguments.span, absl::StrCat(arguments.callee,
                                                  " belongs directly inside a block or function, "
                                                  "not in a loop or a branch"));
    }
    Value value = TENON_TRY(suite_->header->Apply(arguments, NamesIn(target), scope_));
    if (!target) return absl::OkStatus();
    if (target.form == Form::kName && value.As<Tuple>()) value = ToItems(value).front();
    return Unpack(target, value, evaluator_, [&](const Syntax& name, const Value& part) {
      Name(name.word, part);
      return absl::OkStatus();
    });
  }

  absl::Status ReadScopedCall(const Syntax& syntax, const Syntax& target) {
    if (target && target.form != Form::kName) return evaluator_.Error(target, "expected a name");
    const std::string name = target ? target.word : "unnamed";
    const Arguments call = TENON_TRY(evaluator_.EvaluateArguments(syntax));
    if (call.callee == "T.launch_thread")
      return LaunchThread(call, target ? name : syntax.parts.size() > 1 ? syntax[1].word : name);
    if (call.callee == "T.realize") return Realize(call);
    if (call.callee == "T.attr") {
      const Tuple args = TENON_TRY(call.Bind({"node", "key", "value"}, 3));
      if (args[0].As<ThreadName>() && TENON_TRY(ToText(args[1])) == kThreadExtentKey) {
        return LaunchThread({call.callee, call.span, {args[0], args[2]}}, syntax[1].word);
      }
      Attribute attribute{TENON_TRY(ToAttrValue(args[0]))};
      attribute.key = TENON_TRY(ToText(args[1]));
      attribute.value = TENON_TRY(ToAttrValue(args[2]));
      return Wrap(std::move(attribute), call.span);
    }
    if (call.callee == "T.LetStmt") {
      return EmitLet(name, TENON_TRY(ToNumber(TENON_TRY(call.Bind({"value"}, 1))[0])), call.span);
    }
    if (call.callee == "T.allocate") {
      const Tuple args = TENON_TRY(call.Bind({"extents", "dtype", "scope"}, 2));
      BufferNode node = TENON_TRY(
          ReadBufferArguments({call.callee, call.span, {args[0], args[1]}, {{"scope", args[2]}}}));
      const Buffer buffer = DeclareBuffer(name, std::move(node));
      Name(name, {buffer->data, call.span});
      return Emit(Allocate{buffer}, call.span);
    }
    BufferNode node = TENON_TRY(ReadBufferArguments(call));
    if (node.is_view) return Emit(DeclareView{DeclareBuffer(name, std::move(node))}, call.span);
    Header* const header =
        call.callee == "T.alloc_buffer" && suite_->wrappers.empty() ? suite_->header : nullptr;
    const std::optional<BufferNode> hoisted =
        header != nullptr ? header->Hoisted(node) : std::nullopt;
    const Buffer buffer = DeclareBuffer(name, hoisted.value_or(node));
    if (!hoisted || header->block() == nullptr)
      return Emit(Allocate{buffer, hoisted.has_value()}, call.span);
    header->block()->allocations.push_back(buffer);
    return absl::OkStatus();
  }

  Buffer DeclareBuffer(const std::string& name, BufferNode node) {
    node.name = name;
    Buffer buffer(std::move(node));
    Name(name, {buffer, buffer->span});
    return buffer;
  }

  absl::Status LaunchThread(const Arguments& call, const std::string& name) {
    const Tuple args = TENON_TRY(call.Bind({"thread", "extent"}, 2));
    const auto* declared = args[0].As<ThreadName>();
    For loop{.kind = LoopKind::kThreadBound,
             .thread = declared ? declared->thread : TENON_TRY(ToText(args[0]))};
    return OpenLoop(name,
                    TENON_TRY(MakeRange(Zero(call.span), args[1], call.span)), std::move(loop),
                    call.span);
  }

  absl::Status Realize(const Arguments& call) {
    const Tuple args = TENON_TRY(call.Bind({"region", "scope", "condition"}, 1));
    const BufferRegion region = TENON_TRY(ToRegion(args[0]));
    // Any other buffer has its memory already.
    if (!unrealized_.contains(region.buffer)) return absl::OkStatus();
    const Expr condition = args[2].is_none() ? Expr() : TENON_TRY(ToScalarCondition(args[2]));
    return Wrap(BufferRealize{region.buffer, region.ranges, condition}, call.span);
  }

  absl::Status ReadAssignment(const Syntax& stmt) {
    const Syntax& target = stmt[0];
    const Span span = evaluator_.SpanOf(stmt);
    const std::string callee =
        stmt.word == "=" && stmt[2].form == Form::kCall ? evaluator_.PathOf(stmt[2]) : "";
    if (Header::Handles(callee)) return ReadHeaderCall(stmt[2], target);
    if (absl::c_linear_search(kScopedCalls, callee)) return ReadScopedCall(stmt[2], target);

    Value value = TENON_TRY(evaluator_.Evaluate(stmt[2]));
    if (stmt.word != "=") {
      const Value old = TENON_TRY(evaluator_.Evaluate(target));
      if (target.form == Form::kName && !evaluator_.IsBoundInInnermostScope(target.word)) {
        return CannotChange(target);
      }
      value = TENON_TRY(ApplyBinary(stmt.word.substr(0, stmt.word.size() - 1), old, value, span));
    }
    if (target.form == Form::kName && !suite_->wrappers.empty() &&
        suite_->wrappers.front().second.As<For>()) {
      WithdrawIfAccumulated(target, stmt[2]);
    }
    if (target.form == Form::kSubscript) return Store(TENON_TRY(evaluator_.Evaluate(target)), value, {});
    if (stmt[1] && target.form == Form::kName) {
      const DataType type = TENON_TRY(AnnotatedType(TENON_TRY(evaluator_.Evaluate(stmt[1]))));
      if (type.is_number())
        return EmitLet(target.word, TENON_TRY(ToExprOf(type, value)), evaluator_.SpanOf(target));
    }
    return Unpack(target, value, evaluator_,
                  [&](const Syntax& name, const Value& part) { return Assign(name, part); });
  }

  // `s = s + x` in a loop makes a new `s` each time. Reading the old one after the
  // loop is then surely a mistake.
  void WithdrawIfAccumulated(const Syntax& name, const Syntax& value) {
    if (evaluator_.IsBoundInInnermostScope(name.word) || !UsesName(value, name.word)) return;
    evaluator_.Withdraw(name.word, CannotChange(name));
  }

  absl::Status CannotChange(const Syntax& name) const {
    return evaluator_.Error(name, absl::StrCat("'", name.word, "' cannot change"),
                            "accumulate in a buffer, such as T.alloc_buffer((), \"float32\")");
  }

  absl::Status Assign(const Syntax& target, const Value& value) {
    const Span span = evaluator_.SpanOf(target);
    if (const auto* declared = value.As<VarDeclaration>()) {
      Name(target.word, {Var(target.word, declared->type, span), span});
    } else if (const auto* buffer = value.As<BufferDeclaration>()) {
      if (buffer->node.is_view)
        return Emit(DeclareView{DeclareBuffer(target.word, buffer->node)}, span);
      unrealized_.insert(DeclareBuffer(target.word, buffer->node));
    } else if (value.As<Selection>() ||
               (value.As<Expr>() &&
                (value.As<Expr>()->type().is_number() || !IsPure(*value.As<Expr>())))) {
      return EmitLet(target.word, TENON_TRY(ToExpr(value)), span);
    } else {
      Name(target.word, Loaded(target.word, value));
    }
    return absl::OkStatus();
  }

  // A named tuple holds what memory held when it was made, and not at each use.
  Value Loaded(const std::string& name, Value value) {
    if (auto* items = std::get_if<Tuple>(&value.held)) {
      for (Value& item : *items) item = Loaded(name, std::move(item));
    } else if (const absl::StatusOr<Expr> expr = ToNumber(value); expr.ok() && !IsPure(*expr)) {
      const Var var(name, expr->type(), value.span);
      suite_->stmts.emplace_back(LetStmt{var, *expr}, value.span);
      value.held = var;
    }
    return value;
  }

  absl::Status EmitLet(const std::string& name, const Expr& value, const Span& span) {
    const Var var = DefineVar(name, value.type(), span);
    if (suite_->header != nullptr) suite_->header->NoteLet(var, value);
    return Emit(LetStmt{var, value}, span);
  }

  // `place` is what reading the target would give.
  absl::Status Store(const Value& place, const Value& value, const Value& mask) {
    const Expr load = TENON_TRY(ToExpr(place));
    if (!load.As<BufferLoad>() && !load.As<FlatLoad>())
      return Mismatch(place, "an element of a buffer");
    const bool is_atomic = value.As<Expr>() && MatchAtomic(*value.As<Expr>());
    const Expr stored = TENON_TRY(ToExprOf(load.type(), is_atomic ? Loaded("old", value) : value));
    if (const auto* flat = load.As<FlatLoad>()) {
      return Emit(FlatStore{flat->element, flat->data, flat->index, stored}, place.span);
    }
    const auto& element = *load.As<BufferLoad>();
    return Emit(
        BufferStore{element.buffer, element.indices, stored,
                    TENON_TRY(ToMask(mask, load.type().lanes))},
        place.span);
  }

  Evaluator& evaluator_;
  Suite* suite_ = nullptr;
  int nesting_ = 0;
  Header::Scope scope_;
  absl::flat_hash_set<Buffer> unrealized_;
};

}  // namespace

absl::StatusOr<PrimFunc> ReadFunction(const Syntax& definition, Evaluator& evaluator) {
  return FunctionReader(evaluator).Read(definition);
}

}  // namespace tenon::script
