#include "tenon/ir/script/statements/scoped_calls.h"

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/script/statements/dialect.h"
#include "tenon/ir/script/statements/header.h"
#include "tenon/ir/script/values/buffers.h"
#include "tenon/ir/script/values/operators.h"
#include "tenon/ir/script/values/value.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/support/try.h"

namespace tenon::script {
namespace {

struct ScopedCall {
  const Syntax& syntax;
  const Syntax& target;
  Arguments arguments;
  BodyBuilder& builder;

  std::string name() const { return target ? target.word : "unnamed"; }
  const Span& span() const { return arguments.span; }
};

absl::Status Launch(const ScopedCall& call, const Value& thread, const Value& extent) {
  BodyBuilder& builder = call.builder;
  ThreadName launched;
  if (const auto* declared = thread.As<ThreadName>()) {
    launched = *declared;
  } else if (builder.threads().contains(thread.AsVar())) {
    launched.thread = builder.threads()[thread.AsVar()];
  } else {
    launched.thread = TENON_TRY(ToText(thread));
  }
  const bool is_by_name = call.syntax.parts.size() > 1 && call.syntax[1].form == Form::kName &&
                          !thread.As<std::string>();
  const std::string name = !launched.variable.empty() ? launched.variable
                           : is_by_name               ? call.syntax[1].word
                                                      : call.name();
  const Range range = TENON_TRY(MakeRange(IntValue(0, call.span()), extent, call.span()));
  const Var var = TENON_TRY(builder.OpenLoop(
      name, range, {.kind = LoopKind::kThreadBound, .thread = launched.thread}, call.span()));
  builder.threads()[var] = launched.thread;
  if (call.target) builder.Name(call.target.word, ValueOf(var));
  return absl::OkStatus();
}

absl::Status ReadLaunch(const ScopedCall& call) {
  const Tuple args = TENON_TRY(call.arguments.Bind({"thread", "extent"}, 2));
  return Launch(call, args[0], args[1]);
}

// T.attr({"key": value, ...}), which is about no node.
absl::Status ReadAttributes(const ScopedCall& call) {
  for (Annotation& entry : TENON_TRY(ToAnnotations(call.arguments.positional[0]))) {
    Attribute attribute{.key = std::move(entry.key)};
    attribute.subject = TENON_TRY(ToAttrValue(IntValue(0, call.span())));
    attribute.value = std::move(entry.value);
    TENON_TRY(call.builder.Wrap(std::move(attribute), call.span()));
  }
  return absl::OkStatus();
}

absl::Status ReadAttribute(const ScopedCall& call) {
  if (call.arguments.positional.size() == 1 && call.arguments.keywords.empty())
    return ReadAttributes(call);
  const Tuple args = TENON_TRY(call.arguments.Bind({"node", "key", "value"}, 3));
  Attribute attribute{.key = TENON_TRY(ToText(args[1]))};
  if (args[0].As<ThreadName>() && LaunchesThread(attribute)) return Launch(call, args[0], args[2]);
  // TVM attaches pragmas to variables that are no longer defined. Only the name of those is kept.
  const Var subject = args[0].AsVar();
  const bool is_gone =
      subject && subject.type() != kHandle && !call.builder.scope().defined.contains(subject);
  attribute.subject = is_gone ? AttrValue{subject.name()} : TENON_TRY(ToAttrValue(args[0]));
  attribute.value = TENON_TRY(ToAttrValue(args[2]));
  return call.builder.Wrap(std::move(attribute), call.span());
}

absl::Status ReadRealize(const ScopedCall& call) {
  const Tuple args = TENON_TRY(call.arguments.Bind({"region", "scope", "condition"}, 1));
  const BufferRegion region = TENON_TRY(ToRegion(args[0]));
  // Any other buffer has its memory already.
  if (!call.builder.unrealized().contains(region.buffer)) return absl::OkStatus();
  const Expr condition = args[2].is_none() ? Expr() : TENON_TRY(ToScalarCondition(args[2]));
  return call.builder.Wrap(BufferRealize{region.buffer, region.ranges, condition}, call.span());
}

absl::Status ReadLet(const ScopedCall& call) {
  Tuple args = TENON_TRY(call.arguments.callee == "T.let"
                             ? call.arguments.Bind({"var", "value"}, 2)
                             : call.arguments.Bind({"value", "type_annotation", "var"}, 1));
  if (call.arguments.callee == "T.let") args = {args[1], {}, args[0]};
  if (args[2].is_none()) {
    const auto* declared = args[1].As<VarDeclaration>();
    const Expr value =
        TENON_TRY(args[1].is_none() ? ToExpr(args[0])
                                    : ToExprOf(declared != nullptr ? declared->type
                                                                   : TENON_TRY(ToDataType(args[1])),
                                               args[0]));
    return call.builder.EmitLet(call.name(), value, call.span());
  }
  const Var var = Var::From(TENON_TRY(ToExpr(args[2])));
  if (!var) return Mismatch(args[2], "a variable declared like x = T.int32()");
  return call.builder.EmitLet(var.name(), TENON_TRY(ToExprOf(var.type(), args[0])), call.span());
}

absl::Status ReadAssert(const ScopedCall& call) {
  const Tuple args = TENON_TRY(call.arguments.Bind({"condition", "message", "error_kind"}, 2));
  Assert check{TENON_TRY(ToScalarCondition(args[0]))};
  for (const Value& part : ToItems(args[1])) check.message += TENON_TRY(ToText(part));
  return call.builder.Emit(std::move(check), call.span());
}

absl::StatusOr<MatrixTile> ToTile(const Value& value) {
  const Tuple items = ToItems(value);
  if (items.size() != 4 || !items[0].As<Buffer>())
    return Mismatch(value, "(buffer, start, row step, column step)");
  const Buffer& buffer = *items[0].As<Buffer>();
  if (buffer->shape.size() != 1 || buffer->dtype.is_vector() || !buffer->dtype.is_number())
    return Mismatch(items[0], "a buffer of numbers with one dimension");
  return MatrixTile{buffer, TENON_TRY(ToScalarInteger(items[1])),
                    TENON_TRY(ToConstantInt(items[2])), TENON_TRY(ToConstantInt(items[3]))};
}

absl::Status ReadMatrixProduct(const ScopedCall& call) {
  const Tuple args = TENON_TRY(
      call.arguments.Bind({"sum", "a", "b", "rows", "columns", "depth", "group", "condition"}, 7));
  MatrixProduct product{};
  product.sum = TENON_TRY(ToTile(args[0]));
  product.a = TENON_TRY(ToTile(args[1]));
  product.b = TENON_TRY(ToTile(args[2]));
  product.rows = TENON_TRY(ToConstantInt(args[3]));
  product.columns = TENON_TRY(ToConstantInt(args[4]));
  product.depth = TENON_TRY(ToScalarInteger(args[5]));
  product.group = TENON_TRY(ToConstantInt(args[6]));
  if (!args[7].is_none()) product.condition = TENON_TRY(ToScalarCondition(args[7]));
  return call.builder.Emit(std::move(product), call.span());
}

// Allocates a buffer, and binds the call's target to its data pointer.
absl::StatusOr<Buffer> AllocatePointer(const ScopedCall& call, const Value& extents,
                                       const Value& type, const Value& scope, Table table = {}) {
  BufferNode node = TENON_TRY(ReadBufferArguments(
      {call.arguments.callee, call.span(), {extents, type}, {{"scope", scope}}}));
  node.table = std::move(table);
  Buffer buffer = call.builder.DeclareBuffer(call.name(), std::move(node));
  call.builder.Name(call.name(), {buffer->data, call.span()});
  TENON_TRY(call.builder.Emit(Allocate{buffer}, call.span()));
  return buffer;
}

absl::Status ReadAllocate(const ScopedCall& call) {
  const Tuple args =
      TENON_TRY(call.arguments.Bind({"extents", "dtype", "scope", "condition", "annotations"}, 2));
  return AllocatePointer(call, args[0], args[1], args[2]).status();
}

absl::Status ReadConstant(const ScopedCall& call) {
  const Tuple args = TENON_TRY(call.arguments.Bind({"data", "dtype", "extents", "annotations"}, 3));
  const DataType type = args[1].is_none() ? kFloat32 : TENON_TRY(ToDataType(args[1]));
  if (!type.is_number()) return Mismatch(args[1], "a number type");
  std::vector<Expr> items;
  for (const Value& item : ToItems(args[0])) items.push_back(TENON_TRY(ToExprOf(type, item)));
  // An item that is no plain number is stored over its place in the table.
  std::string bytes(items.size() * type.bytes(), '\0');
  for (size_t i = 0; i < items.size(); ++i) {
    if (const auto* number = items[i].As<Constant>()) number->value.Write(&bytes[i * type.bytes()]);
  }
  const Buffer buffer = TENON_TRY(AllocatePointer(
      call, args[2], args[1], {}, items.empty() ? Table() : Table(std::move(bytes))));
  double count = 1;
  for (const Expr& extent : buffer->shape) count *= AsInt(extent).value_or(0);
  if (count != items.size())
    return ErrorAt(args[2].span,
                   absl::StrCat("this is not a constant shape with ", items.size(), " elements"));
  for (size_t i = 0; i < items.size(); ++i) {
    if (items[i].As<Constant>()) continue;
    std::vector<Expr> indices(buffer->shape.size());
    for (size_t d = indices.size(), rest = i; d-- > 0; rest /= *AsInt(buffer->shape[d]))
      indices[d] = IntConstant(kInt32, rest % *AsInt(buffer->shape[d]));
    TENON_TRY(call.builder.Emit(BufferStore{buffer, std::move(indices), items[i]}, call.span()));
  }
  return absl::OkStatus();
}

absl::Status ReadBuffer(const ScopedCall& call) {
  BodyBuilder& builder = call.builder;
  const std::string& callee = call.arguments.callee;
  Arguments arguments = call.arguments;
  for (auto& [keyword, value] : arguments.keywords) {
    const Expr* address = value.As<Expr>();
    if (keyword != "data" || address == nullptr || address->type() != kHandle ||
        Var::From(*address))
      continue;
    const Var pointer("pointer", kHandle, value.span);
    TENON_TRY(builder.Emit(LetStmt{pointer, *address}, value.span));
    value.held = Expr(pointer);
  }
  BufferNode node = TENON_TRY(ReadBufferArguments(arguments));
  if (callee == "T.alloc_local") node.scope = "local";
  if (callee == "T.alloc_shared") node.scope = "shared";
  if (node.is_view)
    return builder.Emit(DeclareView{builder.DeclareBuffer(call.name(), std::move(node))},
                        call.span());
  const bool is_for_block = callee == "T.sblock_alloc_buffer" ||
                            (callee == "T.alloc_buffer" && builder.dialect() != Dialect::kTirx);
  Header* const header = is_for_block && !builder.IsWrapped() ? builder.header() : nullptr;
  const std::optional<BufferNode> hoisted =
      header != nullptr ? header->Hoisted(node) : std::nullopt;
  const Buffer buffer = builder.DeclareBuffer(call.name(), hoisted.value_or(node));
  if (!hoisted || header->block() == nullptr)
    return builder.Emit(Allocate{buffer, hoisted.has_value()}, call.span());
  header->block()->allocations.push_back(buffer);
  return absl::OkStatus();
}

constexpr std::pair<std::string_view, absl::Status (*)(const ScopedCall&)> kReaders[] = {
    {"T.alloc_buffer", ReadBuffer},
    {"T.sblock_alloc_buffer", ReadBuffer},
    {"T.alloc_local", ReadBuffer},
    {"T.alloc_shared", ReadBuffer},
    {"T.decl_buffer", ReadBuffer},
    {"T.allocate", ReadAllocate},
    {"T.allocate_const", ReadConstant},
    {"T.attr", ReadAttribute},
    {"T.launch_thread", ReadLaunch},
    {"T.realize", ReadRealize},
    {"T.LetStmt", ReadLet},
    {"T.bind", ReadLet},
    {"T.let", ReadLet},
    {"T.Assert", ReadAssert},
    {"T.matrix_product", ReadMatrixProduct},
};

}  // namespace

bool IsScopedCall(std::string_view callee, const Syntax& call) {
  // With a third argument, T.let is an expression.
  return FindIn(kReaders, callee) && (callee != "T.let" || call.parts.size() < 4);
}

absl::Status ReadScopedCall(const Syntax& call, const Syntax& target, BodyBuilder& builder) {
  if (target && target.form != Form::kName)
    return builder.evaluator().Error(target, "expected a name");
  const ScopedCall scoped{call, target, TENON_TRY(builder.evaluator().EvaluateArguments(call)),
                          builder};
  return (*FindIn(kReaders, scoped.arguments.callee))(scoped);
}

}  // namespace tenon::script
