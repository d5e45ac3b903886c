#include "tenon/codegen/llvm/emit_dispatch.h"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include "tenon/codegen/llvm/emit_context.h"
#include "tenon/runtime/abi.h"

namespace tenon::llvm_backend {
namespace {

constexpr uint32_t Bits(std::initializer_list<int> positions) {
  uint32_t bits = 0;
  for (const int position : positions) bits |= uint32_t{1} << position;
  return bits;
}

constexpr int kOsSavesState = 27;

// What each level needs beyond the one before it, by the x86-64 psABI: in ECX of CPUID's leaf 1,
// in EBX of leaf 7, in ECX of leaf 0x80000001, and in XCR0, the registers that the system saves.
constexpr struct {
  std::string_view name;
  std::array<uint32_t, 4> needs;
} kLevels[] = {
    {"x86-64", {}},
    {"x86-64-v2", {Bits({0, 9, 13, 19, 20, 23}), 0, Bits({0}), 0}},
    {"x86-64-v3",
     {Bits({12, 22, 26, kOsSavesState, 28, 29}), Bits({3, 5, 8}), Bits({5}), Bits({1, 2})}},
    {"x86-64-v4", {0, Bits({16, 17, 28, 30, 31}), 0, Bits({5, 6, 7})}},
};

llvm::Value* Instruction(llvm::IRBuilder<>& b, const char* text, const char* registers, int outputs,
                         const std::vector<llvm::Value*>& inputs, unsigned wanted) {
  llvm::Type* result =
      llvm::StructType::get(b.getContext(), std::vector<llvm::Type*>(outputs, b.getInt32Ty()));
  return b.CreateExtractValue(
      b.CreateCall(llvm::InlineAsm::get(TypeTaking(result, inputs), text, registers,
                                        /*hasSideEffects=*/true),
                   inputs),
      wanted);
}

// In the order of `needs`. A processor too old for leaf 7 fails level 3 on leaf 1 already.
std::array<llvm::Value*, 4> ReadFeatures(llvm::IRBuilder<>& b) {
  const auto cpuid = [&](uint32_t leaf, unsigned output) {
    return Instruction(b, "cpuid", "={ax},={bx},={cx},={dx},{ax},{cx}", 4,
                       {b.getInt32(leaf), b.getInt32(0)}, output);
  };
  llvm::Value* basic = cpuid(1, 2);
  llvm::BasicBlock* before = b.GetInsertBlock();
  auto* ask = llvm::BasicBlock::Create(b.getContext(), "ask", before->getParent());
  auto* done = llvm::BasicBlock::Create(b.getContext(), "done", before->getParent());
  b.CreateCondBr(b.CreateIsNotNull(b.CreateAnd(basic, Bits({kOsSavesState}))), ask, done);
  b.SetInsertPoint(ask);
  llvm::Value* answer = Instruction(b, "xgetbv", "={ax},={dx},{cx}", 2, {b.getInt32(0)}, 0);
  b.CreateBr(done);
  b.SetInsertPoint(done);
  llvm::PHINode* saved = b.CreatePHI(b.getInt32Ty(), 2);
  saved->addIncoming(b.getInt32(0), before);
  saved->addIncoming(answer, ask);
  return {basic, cpuid(7, 1), cpuid(0x80000001, 2), saved};
}

llvm::Function* Begin(llvm::IRBuilder<>& b, llvm::FunctionType* type, const std::string& name,
                      llvm::Module& module) {
  auto* function = llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage, name, module);
  b.SetInsertPoint(llvm::BasicBlock::Create(b.getContext(), "entry", function));
  return function;
}

}  // namespace

int LevelOf(std::string_view cpu) {
  const auto* level = absl::c_find_if(kLevels, [&](const auto& each) { return each.name == cpu; });
  return level == std::end(kLevels) ? 0 : level - kLevels + 1;
}

llvm::Function* EmitDispatch(const std::vector<LevelEntry>& entries, const std::string& symbol) {
  llvm::Module& module = *entries.front().entry->getParent();
  llvm::FunctionType* type = entries.front().entry->getFunctionType();
  llvm::IRBuilder<> b(module.getContext());

  llvm::Function* refuse = Begin(b, type, "tenon.refuse", module);
  ContextCalls::ForEntry(b, refuse->getArg(0))
      .Report({},
              absl::StrCat("this kernel needs a CPU of level ",
                           kLevels[entries.front().level - 1].name),
              {});
  b.CreateRet(b.getInt32(TENON_FAILED));

  llvm::Function* early =
      llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage, "tenon.early", module);
  auto* chosen =
      llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal("tenon.chosen", b.getPtrTy()));
  chosen->setLinkage(llvm::GlobalValue::InternalLinkage);
  chosen->setInitializer(early);

  llvm::Function* choose =
      Begin(b, llvm::FunctionType::get(b.getVoidTy(), false), "tenon.choose", module);
  const std::array<llvm::Value*, 4> features = ReadFeatures(b);
  llvm::Value* best = refuse;
  llvm::Value* has_all = b.getTrue();
  for (const auto& [level, entry] : entries) {
    for (const auto& lesser : std::span(kLevels).first(level)) {
      for (size_t i = 0; i < features.size(); ++i)
        has_all = b.CreateAnd(
            has_all, b.CreateIsNull(b.CreateAnd(b.CreateNot(features[i]), lesser.needs[i])));
    }
    best = b.CreateSelect(has_all, entry, best);
  }
  b.CreateStore(best, chosen)->setAtomic(llvm::AtomicOrdering::Monotonic);
  b.CreateRetVoid();
  llvm::appendToGlobalCtors(module, choose, /*Priority=*/65535);

  const auto go_on = [&](llvm::Function* from) {
    llvm::LoadInst* target = b.CreateLoad(b.getPtrTy(), chosen);
    target->setAtomic(llvm::AtomicOrdering::Monotonic);
    std::vector<llvm::Value*> arguments;
    for (llvm::Argument& argument : from->args()) arguments.push_back(&argument);
    b.CreateRet(b.CreateCall(type, target, arguments));
  };
  b.SetInsertPoint(llvm::BasicBlock::Create(b.getContext(), "entry", early));
  b.CreateCall(choose);
  go_on(early);
  llvm::Function* entry = Begin(b, type, symbol, module);
  entry->setLinkage(llvm::GlobalValue::ExternalLinkage);
  go_on(entry);
  return entry;
}

}  // namespace tenon::llvm_backend
