#include "tenon/codegen/llvm/emit_dispatch.h"

#include "absl/strings/str_cat.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include "tenon/codegen/llvm/emit_context.h"
#include "tenon/codegen/llvm/emit_control.h"
#include "tenon/codegen/llvm/machine.h"
#include "tenon/runtime/abi.h"

namespace tenon::llvm_backend {
namespace {

constexpr uint32_t Bits(std::initializer_list<int> positions) {
  uint32_t bits = 0;
  for (const int position : positions) bits |= uint32_t{1} << position;
  return bits;
}

constexpr int kOsSavesState = 27;

// The words that tell what a processor has: registers of CPUID's leaves, and XCR0, which lists the
// registers that the system saves.
enum Word : uint8_t {
  kLeaf1Ecx,
  kLeaf7Ebx,
  kLeaf7Ecx,
  kLeaf7Edx,
  kLeaf71Eax,
  kLeaf71Edx,
  kExtendedEcx,
  kXcr0
};

// By LLVM's names. AMX is left out, since a kernel asks for it at run time and can do without.
constexpr struct {
  std::string_view name;
  Word word;
  uint32_t bits;
} kFeatures[] = {
    {"sse3", kLeaf1Ecx, Bits({0})},
    {"ssse3", kLeaf1Ecx, Bits({9})},
    {"fma", kLeaf1Ecx, Bits({12})},
    {"cx16", kLeaf1Ecx, Bits({13})},
    {"sse4.1", kLeaf1Ecx, Bits({19})},
    {"sse4.2", kLeaf1Ecx, Bits({20})},
    {"movbe", kLeaf1Ecx, Bits({22})},
    {"popcnt", kLeaf1Ecx, Bits({23})},
    {"avx", kLeaf1Ecx, Bits({kOsSavesState, 28})},
    {"avx", kXcr0, Bits({1, 2})},
    {"f16c", kLeaf1Ecx, Bits({29})},
    {"bmi", kLeaf7Ebx, Bits({3})},
    {"avx2", kLeaf7Ebx, Bits({5})},
    {"bmi2", kLeaf7Ebx, Bits({8})},
    {"avx512f", kLeaf7Ebx, Bits({16})},
    {"avx512f", kXcr0, Bits({5, 6, 7})},
    {"avx512dq", kLeaf7Ebx, Bits({17})},
    {"avx512ifma", kLeaf7Ebx, Bits({21})},
    {"avx512cd", kLeaf7Ebx, Bits({28})},
    {"avx512bw", kLeaf7Ebx, Bits({30})},
    {"avx512vl", kLeaf7Ebx, Bits({31})},
    {"avx512vbmi", kLeaf7Ecx, Bits({1})},
    {"avx512vbmi2", kLeaf7Ecx, Bits({6})},
    {"gfni", kLeaf7Ecx, Bits({8})},
    {"avx512vnni", kLeaf7Ecx, Bits({11})},
    {"avx512bitalg", kLeaf7Ecx, Bits({12})},
    {"avx512vpopcntdq", kLeaf7Ecx, Bits({14})},
    {"avx512fp16", kLeaf7Edx, Bits({23})},
    {"avxvnni", kLeaf71Eax, Bits({4})},
    {"avx512bf16", kLeaf71Eax, Bits({5})},
    {"avxifma", kLeaf71Eax, Bits({23})},
    {"avxvnniint8", kLeaf71Edx, Bits({4})},
    {"avxneconvert", kLeaf71Edx, Bits({5})},
    {"avxvnniint16", kLeaf71Edx, Bits({10})},
    {"egpr", kLeaf71Edx, Bits({21})},
    {"sahf", kExtendedEcx, Bits({0})},
    {"lzcnt", kExtendedEcx, Bits({5})},
    {"sse4a", kExtendedEcx, Bits({6})},
    {"xop", kExtendedEcx, Bits({11})},
    {"fma4", kExtendedEcx, Bits({16})},
    {"tbm", kExtendedEcx, Bits({21})},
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

// In the order of Word. A processor too old for leaf 7 lacks AVX, which leaf 1 tells.
std::vector<llvm::Value*> ReadFeatures(llvm::IRBuilder<>& b) {
  const auto cpuid = [&](uint32_t leaf, unsigned output, uint32_t subleaf = 0) {
    return Instruction(b, "cpuid", "={ax},={bx},={cx},={dx},{ax},{cx}", 4,
                       {b.getInt32(leaf), b.getInt32(subleaf)}, output);
  };
  llvm::Value* basic = cpuid(1, 2);
  llvm::BasicBlock* before = b.GetInsertBlock();
  llvm::BasicBlock* ask = NewBlock(b, "ask");
  llvm::BasicBlock* done = NewBlock(b, "done");
  b.CreateCondBr(b.CreateIsNotNull(b.CreateAnd(basic, Bits({kOsSavesState}))), ask, done);
  b.SetInsertPoint(ask);
  llvm::Value* answer = Instruction(b, "xgetbv", "={ax},={dx},{cx}", 2, {b.getInt32(0)}, 0);
  b.CreateBr(done);
  b.SetInsertPoint(done);
  llvm::PHINode* saved = b.CreatePHI(b.getInt32Ty(), 2);
  saved->addIncoming(b.getInt32(0), before);
  saved->addIncoming(answer, ask);
  return {basic,          cpuid(7, 1),    cpuid(7, 2),          cpuid(7, 3),
          cpuid(7, 0, 1), cpuid(7, 3, 1), cpuid(0x80000001, 2), saved};
}

}  // namespace

bool IsLevel(std::string_view cpu) { return cpu == "x86-64" || cpu.starts_with("x86-64-v"); }

CpuNeeds CpuNeeds::Of(const llvm::TargetMachine& machine) {
  CpuNeeds needs;
  for (const auto& [name, word, bits] : kFeatures)
    needs.bits[word] |= HasX86Feature(machine, name) ? bits : 0;
  return needs;
}

llvm::Function* EmitDispatch(const std::vector<CpuEntry>& entries, const std::string& symbol) {
  llvm::Module& module = *entries.front().entry->getParent();
  llvm::FunctionType* type = entries.front().entry->getFunctionType();
  llvm::IRBuilder<> b(module.getContext());

  llvm::Function* refuse = BeginFunction(b, type, "tenon.refuse", module);
  ContextCalls::ForEntry(b, refuse->getArg(0))
      .Report({},
              absl::StrCat("this kernel needs a CPU ",
                           IsLevel(entries.front().cpu) ? "of level " : "with the instructions of ",
                           entries.front().cpu));
  b.CreateRet(b.getInt32(TENON_FAILED));

  llvm::Function* early =
      llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage, "tenon.early", module);
  auto* chosen =
      llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal("tenon.chosen", b.getPtrTy()));
  chosen->setLinkage(llvm::GlobalValue::InternalLinkage);
  chosen->setInitializer(early);

  llvm::Function* choose =
      BeginFunction(b, llvm::FunctionType::get(b.getVoidTy(), false), "tenon.choose", module);
  // This runs just once, so it is not worth the time to optimize.
  choose->addFnAttr(llvm::Attribute::OptimizeNone);
  choose->addFnAttr(llvm::Attribute::NoInline);
  const std::vector<llvm::Value*> features = ReadFeatures(b);
  llvm::Value* best = refuse;
  for (const auto& [cpu, needs, entry] : entries) {
    llvm::Value* missing = b.getInt32(0);
    for (size_t i = 0; i < features.size(); ++i)
      missing = b.CreateOr(b.CreateAnd(b.CreateNot(features[i]), needs.bits[i]), missing);
    best = b.CreateSelect(b.CreateIsNull(missing), entry, best);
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
  llvm::Function* entry = BeginFunction(b, type, symbol, module, llvm::Function::ExternalLinkage);
  go_on(entry);
  return entry;
}

}  // namespace tenon::llvm_backend
