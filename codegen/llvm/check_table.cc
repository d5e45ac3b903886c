#include "tenon/codegen/llvm/check_table.h"

#include "absl/algorithm/container.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "tenon/codegen/llvm/emit_control.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/rewrite.h"

namespace tenon::llvm_backend {
namespace {

// A statement whose free variables and int64 constants have become parameters.
struct ClosedStmt {
  explicit ClosedStmt(const Stmt& original) {
    Stmt stmt = original;
    if (stmt.As<Assert>()) stmt = Edit<Assert>(stmt, [](Assert& copy) { copy.message.clear(); });
    if (const auto* store = original.As<BufferStore>())
      stmt = Stmt(
          FlatStore{store->buffer->dtype, store->buffer->data, store->indices[0], store->value});
    vars = VarsUsedBy(stmt);
    if (const auto* let = stmt.As<LetStmt>()) std::erase(vars, let->var);
    for (const Var& var : vars) func.params.push_back({var});
    func.body = RewriteExprs(stmt, [&](const Expr& expr) -> Expr {
      if (expr.type() != kInt64 || !AsInt(expr)) return expr;
      numbers.push_back(*AsInt(expr));
      return func.params.emplace_back(Param{Var("number", kInt64)}).var;
    });
  }

  PrimFunc func;
  std::vector<Var> vars;
  std::vector<int64_t> numbers;
};

// A constant index is given as a byte offset, or LLVM would look at the whole frame for each.
llvm::Value* WordAt(llvm::IRBuilder<>& b, llvm::Value* words, int64_t index) {
  return index == 0 ? words
                    : b.CreatePtrAdd(words, b.getInt64(index * sizeof(int64_t)), "",
                                     llvm::GEPNoWrapFlags::inBounds() |
                                         llvm::GEPNoWrapFlags::noUnsignedWrap());
}

llvm::Value* WordAt(llvm::IRBuilder<>& b, llvm::Value* words, llvm::Value* index) {
  return b.CreateGEP(b.getInt64Ty(), words, index);
}

// The function for one shape of statement. Its parameters are the context, the flag of failure, the
// frame, the row's operands and its format. A let's last operand is the slot for its value.
llvm::Function* EmitShape(const ClosedStmt& closed, llvm::Module& module,
                          absl::FunctionRef<void(const CheckTable::Step&)> emit) {
  llvm::IRBuilder<> b(module.getContext());
  const std::vector<llvm::Type*> pointers(5, b.getPtrTy());
  llvm::Function* function = BeginFunction(
      b, llvm::FunctionType::get(b.getInt32Ty(), pointers, false), "tenon.check", module);
  const auto operand = [&](size_t n) {
    return b.CreateLoad(b.getInt64Ty(), WordAt(b, function->getArg(3), n));
  };
  const auto slot = [&](size_t n) { return WordAt(b, function->getArg(2), operand(n)); };
  const std::vector<Param>& params = closed.func.params;
  const auto bind = [&](ExprEmitter& exprs) {
    for (size_t n = 0; n < params.size(); ++n)
      exprs.Bind(params[n].var, n < closed.vars.size()
                                    ? b.CreateLoad(exprs.TypeOf(params[n].var.type()), slot(n))
                                    : operand(n));
  };
  const auto finish = [&](ExprEmitter& exprs) {
    if (const auto* let = closed.func.body.As<LetStmt>())
      b.CreateStore(exprs.ValueOf(let->var), slot(params.size()));
  };
  emit({b, ContextCalls(b, function->getArg(0), function->getArg(1)), closed.func.body,
        function->getArg(4), bind, finish});
  return function;
}

}  // namespace

CheckTable::CheckTable(llvm::IRBuilder<>& builder, ExprEmitter& exprs, ContextCalls calls,
                       const PrimFunc& func, const Stmt& checks)
    : b_(builder), exprs_(exprs), calls_(calls) {
  const auto add = [&](const Var& var) { slots_.emplace(var, slots_.size()); };
  std::vector<Var> params;
  for (const Param& param : func.params) {
    if (!param.var.type().is_vector()) params.push_back(param.var);
  }
  absl::c_for_each(params, add);
  for (const Stmt& stmt : StatementsOf(checks)) {
    if (const auto* let = stmt.As<LetStmt>()) add(let->var);
    if (const auto* allocate = stmt.As<Allocate>()) add(allocate->buffer->data);
  }
  frame_ = exprs_.Reserve(llvm::ArrayType::get(b_.getInt64Ty(), slots_.size()));
  for (const Var& param : params) Save(param);
}

bool CheckTable::Add(const Stmt& stmt, absl::FunctionRef<void(const Step&)> emit) {
  if (!stmt.As<Assert>() && !stmt.As<LetStmt>() && !stmt.As<BufferStore>()) return false;
  const ClosedStmt closed(stmt);
  std::vector<Shape>& alike = shapes_[StructuralHash(closed.func)];
  auto shape = absl::c_find_if(
      alike, [&](const Shape& each) { return StructurallyEqual(each.closed, closed.func); });
  if (shape == alike.end())
    shape = alike.insert(shape,
                         {closed.func, EmitShape(closed, *b_.GetInsertBlock()->getModule(), emit)});

  const auto* check = stmt.As<Assert>();
  llvm::Constant* format = check != nullptr ? calls_.FormatOf(*check, stmt.span())
                                            : llvm::Constant::getNullValue(b_.getPtrTy());
  rows_.push_back(
      llvm::ConstantStruct::getAnon({shape->function, format, b_.getInt64(operands_.size())}));
  for (const Var& var : closed.vars) operands_.push_back(slots_.at(var));
  operands_.insert(operands_.end(), closed.numbers.begin(), closed.numbers.end());
  if (const auto* let = stmt.As<LetStmt>()) operands_.push_back(slots_.at(let->var));
  return true;
}

void CheckTable::Run(absl::FunctionRef<void(llvm::Value*)> require) {
  if (rows_.empty()) return;
  llvm::Type* layout = rows_[0]->getType();
  llvm::Constant* rows =
      AddConstant(b_, llvm::ConstantArray::get(llvm::ArrayType::get(layout, rows_.size()), rows_),
                  "tenon.checks");
  llvm::Constant* operands =
      AddConstant(b_, llvm::ConstantDataArray::get(b_.getContext(), operands_), "tenon.checks");
  EmitLoop(b_, b_.getInt64(0), b_.getInt64(rows_.size()), "check", [&](llvm::Value* n) {
    llvm::Value* row = b_.CreateLoad(layout, b_.CreateGEP(layout, rows, n));
    const std::vector<llvm::Value*> args = {calls_.context(), calls_.failed(), frame_,
                                            WordAt(b_, operands, b_.CreateExtractValue(row, 2)),
                                            b_.CreateExtractValue(row, 1)};
    require(b_.CreateCall(TypeTaking(b_.getInt32Ty(), args), b_.CreateExtractValue(row, 0), args));
  });
  rows_.clear();
  operands_.clear();
}

void CheckTable::Save(const Var& var) {
  b_.CreateStore(exprs_.ValueOf(var), WordAt(b_, frame_, slots_.at(var)));
}

int CheckTable::Load(Kind kind, const Stmt& stmt) {
  int loads = 0;
  for (const Var& var : VarsUsedBy(stmt)) {
    if (!slots_.contains(var) || (var.type() == kHandle) != (kind == Kind::kPointers)) continue;
    exprs_.Bind(var, b_.CreateLoad(exprs_.TypeOf(var.type()), WordAt(b_, frame_, slots_.at(var))));
    ++loads;
  }
  return loads;
}

}  // namespace tenon::llvm_backend
