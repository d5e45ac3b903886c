#include "tenon/ir/script/printer.h"

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/build.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/script/expr_printer.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"

namespace tenon {
namespace {

using script::Quoted;

constexpr std::string_view kLoopFunctions[] = {"T.serial", "T.parallel", "T.vectorized", "T.unroll",
                                               "T.thread_binding"};
constexpr std::string_view kAxisFunctions[] = {"spatial", "reduce", "scan", "opaque"};

bool IsPlain(const For& loop) {
  return loop.kind == LoopKind::kSerial && SpellAnnotations(loop).empty();
}

// What a function uses without defining it, which a script has to declare all the same.
class Undefined : public Visitor {
 public:
  std::vector<Var> vars;
  std::vector<Buffer> buffers;

 private:
  using Visitor::Visit;
  void Visit(const Expr& expr) override {
    if (const Var var = Var::From(expr); var && known_.insert(var).second) vars.push_back(var);
    VisitChildren(expr);
  }
  void Define(const Var& var) override { known_.insert(var); }
  void Define(const Buffer& buffer) override {
    known_buffers_.insert(buffer);
    Visitor::Define(buffer);
  }
  void Use(const Buffer& buffer) override {
    if (known_buffers_.contains(buffer)) return;
    Define(buffer);
    buffers.push_back(buffer);
  }

  absl::flat_hash_set<Var> known_;
  absl::flat_hash_set<Buffer> known_buffers_;
};

class Printer {
 public:
  explicit Printer(int depth = 0) : depth_(depth) {}

  std::string Take() { return std::move(out_); }

  void PrintFunction(const PrimFunc& func, const std::string& owner) {
    bool returns_value = func.result != kVoid;
    ForEach<Call>(func.body, [&](const Call& call) {
      if (call.callee == Intrinsic::kCallFunction) exprs_.DefineFunction(NameOf(call), owner);
      returns_value = returns_value || (call.callee == Intrinsic::kReturn && !call.args.empty());
    });
    const std::string result = !returns_value         ? ""
                               : func.result == kVoid ? " -> None"
                                                      : absl::StrCat(" -> T.", func.result.name());
    Undefined free;
    free.VisitFunction(func);
    ForEach<BufferLoad>(func.body, [&](const BufferLoad& load) { indexed_.insert(load.buffer); });
    ForEach<BufferStore>(func.body,
                         [&](const BufferStore& store) { indexed_.insert(store.buffer); });
    std::vector<std::string> params;
    params.reserve(func.params.size());
    const std::vector<Var> used = VarsUsedBy(func.body);
    const auto is_in_signature = [&](const Var& handle, const Buffer& buffer) {
      return HasFixedLayout(buffer) &&
             (handle == buffer->data || !absl::c_linear_search(used, handle));
    };
    for (const auto& [var, buffer] : func.params) {
      params.push_back(buffer && is_in_signature(var, buffer)
                           ? absl::StrCat(exprs_.Define(buffer), ": T.Buffer(", Layout(buffer), ")")
                           : absl::StrCat(exprs_.Define(var), ": T.", var.type().name()));
    }
    Line("@T.prim_func");
    Line("def ", script::Identifier(func.name), "(", absl::StrJoin(params, ", "), ")", result, ":");
    Indented([&] {
      DeclareVariables(func, free.vars);
      for (const auto& [var, buffer] : func.params) {
        if (!buffer || is_in_signature(var, buffer)) continue;
        Line(exprs_.Define(buffer), " = T.match_buffer(", exprs_.Print(var), ", ", Layout(buffer),
             ")");
      }
      for (const Buffer& buffer : free.buffers) Declare(buffer, "T.Buffer");
      if (func.target) {
        Annotations entries = func.target->options;
        entries.insert(entries.begin(), {"kind", {func.target->kind}});
        Line("T.func_attr({\"target\": T.target(", exprs_.Print(entries), ")})");
      }
      if (const Annotations attrs = SpellAttributes(func); !attrs.empty())
        Line("T.func_attr(", exprs_.Print(attrs), ")");
      PrintStmt(func.body);
    });
  }

  void PrintStmt(const Stmt& stmt) {
    stmt.Match([&](const auto& node) { Print(node); });
  }

 private:
  template <class... Pieces>
  void Line(const Pieces&... pieces) {
    absl::StrAppend(&out_, std::string(4 * depth_, ' '), pieces..., "\n");
  }

  void Indented(absl::FunctionRef<void()> print) {
    const size_t mark = exprs_.Mark();
    const size_t size = out_.size();
    ++depth_;
    print();
    if (out_.size() == size) Line("pass");
    --depth_;
    exprs_.Restore(mark);
  }

  void Suite(const Stmt& body) {
    Indented([&] { PrintStmt(body); });
  }

  // Declares the variables that the script mentions before the construct that gives them a value.
  void DeclareVariables(const PrimFunc& func, std::vector<Var> vars) {
    vars.insert(vars.begin(), func.sizes.begin(), func.sizes.end());
    ForEach<Let>(func.body, [&](const Let& let) { vars.push_back(let.var); });
    ForEach<Block>(func.body, [&](const Block& block) {
      for (const MatchBuffer& match : block.matches)
        vars.insert(vars.end(), match.sizes.begin(), match.sizes.end());
    });
    absl::flat_hash_set<Var> declared;
    for (const Var& var : vars) {
      if (declared.insert(var).second) Line(exprs_.Define(var), " = T.", var.type().name(), "()");
    }
  }

  std::string Layout(const Buffer& buffer) {
    const auto tuple = [&](const std::vector<Expr>& items) {
      return absl::StrCat("(", exprs_.Print(items), items.size() == 1 ? ",)" : ")");
    };
    std::string text = absl::StrCat(tuple(buffer->shape), ", ", Quoted(buffer->dtype.name()));
    if (buffer->is_view) absl::StrAppend(&text, ", data=", exprs_.Print(buffer->data));
    if (!buffer->strides.empty()) absl::StrAppend(&text, ", strides=", tuple(buffer->strides));
    if (buffer->elem_offset)
      absl::StrAppend(&text, ", elem_offset=", exprs_.Print(buffer->elem_offset));
    if (buffer->scope != "global") absl::StrAppend(&text, ", scope=", Quoted(buffer->scope));
    return text;
  }

  void Declare(const Buffer& buffer, std::string_view function) {
    Line(exprs_.Define(buffer), " = ", function, "(", Layout(buffer), ")");
  }

  void Print(const BufferStore& s) {
    const std::string value = exprs_.PrintAs(s.value.type(), s.value);
    if (s.mask) {
      Line(exprs_.NameOf(s.buffer), ".vstore([", exprs_.Print(s.indices), "], ", value,
           ", predicate=", exprs_.Print(s.mask), ")");
    } else {
      Line(exprs_.Subscripted(exprs_.NameOf(s.buffer), s.indices), " = ", value);
    }
  }

  void Print(const FlatStore& s) {
    Line("T.store(", exprs_.Print({s.data, s.index, s.value}), ")");
  }

  void Print(const ProducerStore& s) {
    Line(exprs_.Subscripted(s.producer->name(), s.indices), " = ", exprs_.Print(s.value));
  }

  void Print(const MatrixProduct& s) {
    const auto tile = [&](const MatrixTile& t) {
      return absl::StrCat("(", exprs_.NameOf(t.buffer), ", ", exprs_.Print(t.start), ", ",
                          t.row_step, ", ", t.column_step, "), ");
    };
    Line("T.matrix_product(", tile(s.sum), tile(s.a), tile(s.b), s.rows, ", ", s.columns, ", ",
         exprs_.Print(s.depth), ", ", s.group, s.condition ? ", " + exprs_.Print(s.condition) : "",
         ")");
  }

  void Print(const For& outer) {
    const size_t mark = exprs_.Mark();
    std::vector<Var> vars;
    std::vector<Expr> extents;
    const For* loop = &outer;
    for (const For* next = loop; next != nullptr && IsPlain(*next) && IsInt(next->min, 0) &&
                                 !MentionsAny(next->extent, vars);
         next = next->body.As<For>()) {
      loop = next;
      vars.push_back(loop->var);
      extents.push_back(loop->extent);
      loop_ranges_[loop->var] = {loop->min, loop->extent};
    }
    if (vars.size() > 1) {
      const auto names = Map(vars, [&](const Var& var) { return exprs_.Define(var); });
      Line("for ", absl::StrJoin(names, ", "), " in T.grid(", exprs_.Print(extents), "):");
    } else {
      loop_ranges_[loop->var] = {loop->min, loop->extent};
      std::string args = exprs_.Bounds({loop->min, loop->extent});
      if (loop->kind == LoopKind::kThreadBound)
        absl::StrAppend(&args, ", thread=", Quoted(loop->thread));
      if (const Annotations annotations = SpellAnnotations(*loop); !annotations.empty())
        absl::StrAppend(&args, ", annotations=", exprs_.Print(annotations));
      Line("for ", exprs_.Define(loop->var), " in ",
           IsPlain(*loop) ? "range" : kLoopFunctions[static_cast<int>(loop->kind)], "(", args,
           "):");
    }
    Suite(loop->body);
    exprs_.Restore(mark);
  }

  void Print(const While& s) {
    Line("while ", exprs_.Print(s.condition), ":");
    Suite(s.body);
  }

  void Print(const If& s, std::string_view keyword = "if ") {
    // A constant is printed with its type, since the parser would drop an arm for a bare True.
    Line(keyword, exprs_.PrintAs(kHandle, s.condition), ":");
    Suite(s.then_body);
    if (const auto* next = s.else_body.As<If>()) {
      Print(*next, "elif ");
    } else if (s.else_body) {
      Line("else:");
      Suite(s.else_body);
    }
  }

  void Print(const LetStmt& s) {
    const std::string value = exprs_.PrintAs(s.var.type(), s.value);
    Line(exprs_.Define(s.var), ": T.", s.var.type().name(), " = ", value);
  }

  void Print(const Allocate& s) {
    if (s.buffer->table) return DeclareTable(s.buffer);
    Declare(s.buffer, s.for_root ? "T.alloc_buffer" : "T.decl_buffer");
  }

  // T.allocate_const gives a pointer, so the buffer is a second line, and only if it is indexed.
  void DeclareTable(const Buffer& buffer) {
    const DataType type = buffer->dtype;
    const std::string_view bytes = buffer->table.bytes();
    std::vector<std::string> items;
    for (size_t at = 0; at < bytes.size(); at += type.bytes()) {
      const Scalar item = Scalar::Read(type.element(), &bytes[at]);
      items.push_back(exprs_.PrintAs(type.element(), Expr(Constant{item})));
    }
    const std::string pointer = exprs_.Define(buffer->data);
    Line(pointer, " = T.allocate_const([", absl::StrJoin(items, ", "), "], ", Quoted(type.name()),
         ", [", exprs_.Print(buffer->shape), "])");
    if (!indexed_.contains(buffer)) return;
    const Buffer alias = Edit(buffer, [](BufferNode& copy) { copy.is_view = true; });
    Declare(alias, "T.decl_buffer");
    exprs_.Alias(buffer, alias);
  }
  void Print(const DeclareView& s) { Declare(s.buffer, "T.decl_buffer"); }
  void Print(const Assert& s) {
    std::string message = Quoted(s.message);
    for (const Expr& value : s.values) absl::StrAppend(&message, ", ", exprs_.Print(value));
    Line("assert ", exprs_.Print(s.condition), ", ",
         s.values.empty() ? message : absl::StrCat("(", message, ")"));
  }

  void Print(const Evaluate& s) {
    if (const Call* exit = AsCall(s.value, Intrinsic::kReturn)) {
      Line("return", exit->args.empty() ? "" : " ", exprs_.Print(exit->args));
    } else if (AsCall(s.value, Intrinsic::kBreak) || AsCall(s.value, Intrinsic::kContinue)) {
      Line(AsCall(s.value, Intrinsic::kBreak) ? "break" : "continue");
    } else if (AsCall(s.value, Intrinsic::kCallFunction)) {
      Line(exprs_.Print(s.value));
    } else {
      Line("T.evaluate(", exprs_.Print(s.value), ")");
    }
  }

  void Print(const Attribute& s) {
    Line("with T.attr(", exprs_.Print(s.subject), ", ", Quoted(s.key), ", ", exprs_.Print(s.value),
         "):");
    Suite(s.body);
  }

  void Print(const Sequence& s) {
    for (const Stmt& stmt : s.stmts) PrintStmt(stmt);
  }

  void Print(const BufferRealize& s) {
    Declare(s.buffer, "T.Buffer");
    Realize({s.buffer, s.ranges}, s.buffer->scope, s.condition, s.body);
  }

  void Print(const ProducerRealize& s) {
    const Buffer stand_in({s.producer->name(), s.producer->dtype(), s.producer->shape()});
    Realize({stand_in, s.ranges}, s.scope, s.condition, s.body);
  }

  void Realize(const BufferRegion& region, std::string_view scope, const Expr& condition,
               const Stmt& body) {
    Line("with T.realize(", exprs_.Print(region), ", ", Quoted(scope),
         condition ? absl::StrCat(", ", exprs_.Print(condition)) : "", "):");
    Suite(body);
  }

  void Print(const Block& block) {
    Line("with T.block(", Quoted(block.name), "):");
    Indented([&] {
      PrintAxes(block.axes);
      if (block.predicate) Line("T.where(", exprs_.Print(block.predicate), ")");
      for (const Buffer& buffer : block.allocations) Declare(buffer, "T.alloc_buffer");
      for (const MatchBuffer& match : block.matches) {
        Line(exprs_.Define(match.buffer), " = T.match_buffer(", exprs_.Print(match.source), ", ",
             Layout(match.buffer), ")");
      }
      const auto print = [&](const BufferRegion& region) { return exprs_.Print(region); };
      if (block.reads) Line("T.reads(", absl::StrJoin(Map(*block.reads, print), ", "), ")");
      if (block.writes) Line("T.writes(", absl::StrJoin(Map(*block.writes, print), ", "), ")");
      if (!block.annotations.empty()) Line("T.block_attr(", exprs_.Print(block.annotations), ")");
      if (block.init) {
        Line("with T.init():");
        Suite(block.init);
      }
      PrintStmt(block.body);
    });
  }

  bool IsRemap(const BlockAxis& axis) const {
    const auto loop = loop_ranges_.find(Var::From(axis.value));
    return loop != loop_ranges_.end() && axis.kind <= AxisKind::kReduce &&
           StructurallyEqual(loop->second.min, axis.domain.min) &&
           StructurallyEqual(loop->second.extent, axis.domain.extent);
  }

  void PrintAxes(const std::vector<BlockAxis>& axes) {
    if (axes.size() > 1 &&
        absl::c_all_of(axes, [&](const BlockAxis& axis) { return IsRemap(axis); })) {
      std::vector<std::string> names;
      std::string kinds;
      for (const BlockAxis& axis : axes) {
        names.push_back(exprs_.Define(axis.var));
        kinds += axis.kind == AxisKind::kSpatial ? 'S' : 'R';
      }
      Line(absl::StrJoin(names, ", "), " = T.axis.remap(", Quoted(kinds), ", [",
           exprs_.Print(Map(axes, &BlockAxis::value)), "])");
      return;
    }
    for (const BlockAxis& axis : axes) {
      std::string domain = exprs_.Bounds(axis.domain);
      if (!IsInt(axis.domain.min, 0)) domain = absl::StrCat("(", domain, ")");
      Line(exprs_.Define(axis.var), " = T.axis.", kAxisFunctions[static_cast<int>(axis.kind)], "(",
           domain, ", ", exprs_.Print(axis.value), ")");
    }
  }

  script::ExprPrinter exprs_;
  absl::flat_hash_map<Var, Range> loop_ranges_;
  absl::flat_hash_set<Buffer> indexed_;  // The buffers that the function loads or stores.
  std::string out_;
  int depth_;
};

}  // namespace

std::string ToScript(const Module& module) {
  const bool in_class = !module.name.empty();
  std::string out = in_class ? "from tvm.script import ir as I\n" : "";
  out += "from tvm.script import tir as T\n\n\n";
  if (in_class)
    absl::StrAppend(&out, "@I.ir_module\nclass ", script::Identifier(module.name), ":\n");
  const auto print = [&](std::string* text, const PrimFunc& func) {
    Printer printer(in_class ? 1 : 0);
    printer.PrintFunction(func, module.name);
    text->append(printer.Take());
  };
  return out + absl::StrJoin(module.functions, in_class ? "\n" : "\n\n", print);
}

std::string ToScript(const PrimFunc& func) { return ToScript(Module{"", {func}}); }

std::string ToScript(const Stmt& stmt) {
  Printer printer;
  printer.PrintStmt(stmt);
  return printer.Take();
}

std::string ToScript(const Expr& expr) { return script::ExprPrinter().Print(expr); }
std::string ToScript(const AttrValue& value) { return script::ExprPrinter().Print(value); }
std::string ToScript(const BufferRegion& region) { return script::ExprPrinter().Print(region); }

}  // namespace tenon
