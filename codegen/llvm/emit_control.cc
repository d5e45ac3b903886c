#include "tenon/codegen/llvm/emit_control.h"

namespace tenon::llvm_backend {

llvm::Function* BeginFunction(llvm::IRBuilder<>& b, llvm::FunctionType* type,
                              const llvm::Twine& name, llvm::Module& module,
                              llvm::Function::LinkageTypes linkage) {
  llvm::Function* function = llvm::Function::Create(type, linkage, name, module);
  b.SetInsertPoint(llvm::BasicBlock::Create(b.getContext(), "entry", function));
  return function;
}

llvm::BasicBlock* NewBlock(llvm::IRBuilder<>& b, const char* name) {
  return llvm::BasicBlock::Create(b.getContext(), name, b.GetInsertBlock()->getParent());
}

void EmitIf(llvm::IRBuilder<>& b, llvm::Value* condition, absl::FunctionRef<void()> then,
            absl::FunctionRef<void()> otherwise) {
  llvm::BasicBlock* arms[] = {NewBlock(b, "then"), NewBlock(b, "else")};
  llvm::BasicBlock* done = NewBlock(b, "endif");
  b.CreateCondBr(condition, arms[0], arms[1]);
  for (int i = 0; i < 2; ++i) {
    b.SetInsertPoint(arms[i]);
    (i == 0 ? then : otherwise)();
    b.CreateBr(done);
  }
  b.SetInsertPoint(done);
}

// Tested at the bottom, which is the form that LLVM's loop passes want.
void EmitLoop(llvm::IRBuilder<>& b, llvm::Value* min, llvm::Value* extent, std::string_view name,
              absl::FunctionRef<void(llvm::Value*)> body) {
  llvm::Value* end = b.CreateAdd(min, extent);
  llvm::BasicBlock* before = b.GetInsertBlock();
  llvm::BasicBlock* start = NewBlock(b, "for");
  llvm::BasicBlock* done = NewBlock(b, "endfor");
  b.CreateCondBr(b.CreateICmpSGT(extent, b.getInt64(0)), start, done);
  b.SetInsertPoint(start);
  llvm::PHINode* counter = b.CreatePHI(b.getInt64Ty(), 2, name);
  counter->addIncoming(min, before);
  // An analysis of the body would take the unfinished counter for a constant, so the body gets an
  // unknown value in its place.
  llvm::Instruction* unknown = b.CreateLoad(b.getInt64Ty(), llvm::PoisonValue::get(b.getPtrTy()));
  body(unknown);
  unknown->replaceAllUsesWith(counter);
  unknown->eraseFromParent();
  llvm::Value* next = b.CreateAdd(counter, b.getInt64(1));
  counter->addIncoming(next, b.GetInsertBlock());
  b.CreateCondBr(b.CreateICmpNE(next, end), start, done);
  done->moveAfter(b.GetInsertBlock());
  b.SetInsertPoint(done);
}

}  // namespace tenon::llvm_backend
