#include "tenon/codegen/llvm/emit_context.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_replace.h"
#include "llvm/IR/Module.h"
#include "tenon/ir/assertion.h"
#include "tenon/runtime/abi.h"

namespace tenon::llvm_backend {

namespace {

llvm::Value* CallLibc(llvm::IRBuilder<>& b, const char* name, llvm::Type* result,
                      const std::vector<llvm::Value*>& args) {
  return b.CreateCall(
      b.GetInsertBlock()->getModule()->getOrInsertFunction(name, TypeTaking(result, args)), args);
}

// A diagnostic as a printf format.
std::string FormatOf(const Span& span, std::string_view message, size_t values) {
  return absl::StrReplaceAll(MarkedDiagnostic(span, message, values),
                             {{"%", "%%"}, {"\1", "%lld"}});
}

}  // namespace

llvm::FunctionType* TypeTaking(llvm::Type* result, const std::vector<llvm::Value*>& args,
                               bool variadic) {
  std::vector<llvm::Type*> types;
  types.reserve(args.size());
  for (const llvm::Value* arg : args) types.push_back(arg->getType());
  return llvm::FunctionType::get(result, types, variadic);
}

ContextCalls ContextCalls::ForEntry(llvm::IRBuilder<>& b, llvm::Value* context) {
  llvm::Value* failed = b.CreateAlloca(b.getInt32Ty());
  llvm::Value* empty =
      b.CreateAlloca(llvm::ArrayType::get(b.getInt64Ty(), sizeof(TenonContext) / 8));
  b.CreateStore(b.getInt32(0), failed);
  b.CreateMemSet(empty, b.getInt8(0), offsetof(TenonContext, error), llvm::Align(8));
  return {b, b.CreateSelect(b.CreateIsNull(context), empty, context), failed};
}

llvm::Function* ContextCalls::Helper(const char* name, llvm::Type* result,
                                     const std::vector<llvm::Value*>& args, Body body) {
  llvm::Module* module = b_.GetInsertBlock()->getModule();
  if (llvm::Function* known = module->getFunction(name)) return known;
  llvm::Function* helper = llvm::Function::Create(TypeTaking(result, args),
                                                  llvm::GlobalValue::InternalLinkage, name, module);
  llvm::IRBuilder<> b(llvm::BasicBlock::Create(b_.getContext(), "entry", helper));
  llvm::Value* value = body(b, *helper);
  result->isVoidTy() ? b.CreateRetVoid() : b.CreateRet(value);
  return helper;
}

llvm::Value* ContextCalls::CallMember(size_t offset, const char* fallback, llvm::Type* result,
                                      const std::vector<llvm::Value*>& args, Body body) {
  llvm::Function* helper = Helper(fallback, result, args, body);
  llvm::Value* member =
      b_.CreateLoad(b_.getPtrTy(), b_.CreateConstGEP1_64(b_.getInt8Ty(), context_, offset));
  return b_.CreateCall(helper->getFunctionType(),
                       b_.CreateSelect(b_.CreateIsNull(member), helper, member), args);
}

llvm::Value* ContextCalls::ParallelFor(llvm::Function* task, llvm::Value* closure,
                                       llvm::Value* count, int64_t work) {
  return CallMember(offsetof(TenonContext, parallel_for), "tenon.helper.serial_for",
                    b_.getInt32Ty(), {context_, task, closure, count, b_.getInt64(work)},
                    [&](llvm::IRBuilder<>& b, llvm::Function& f) {
                      return b.CreateCall(task->getFunctionType(), f.getArg(1),
                                          {f.getArg(2), b.getInt64(0), f.getArg(3)});
                    });
}

llvm::Value* ContextCalls::Allocate(llvm::Value* bytes) {
  return CallMember(offsetof(TenonContext, allocate), "tenon.helper.allocate", b_.getPtrTy(),
                    {context_, bytes}, [](llvm::IRBuilder<>& b, llvm::Function& f) {
                      // A whole, nonzero number of alignments.
                      llvm::Value* size = b.CreateAdd(
                          b.CreateOr(f.getArg(1), TENON_ALLOCATION_ALIGNMENT - 1), b.getInt64(1));
                      return CallLibc(b, "aligned_alloc", b.getPtrTy(),
                                      {b.getInt64(TENON_ALLOCATION_ALIGNMENT), size});
                    });
}

void ContextCalls::Release(llvm::Value* memory) {
  CallMember(offsetof(TenonContext, release), "tenon.helper.release", b_.getVoidTy(),
             {context_, memory}, [](llvm::IRBuilder<>& b, llvm::Function& f) {
               return CallLibc(b, "free", b.getVoidTy(), {f.getArg(1)});
             });
}

void ContextCalls::Mark(std::string_view name) {
  llvm::Constant* text =
      name.empty() ? llvm::Constant::getNullValue(b_.getPtrTy()) : b_.CreateGlobalString(name);
  CallMember(offsetof(TenonContext, mark), "tenon.helper.mark", b_.getVoidTy(), {context_, text},
             [](llvm::IRBuilder<>& /*b*/, llvm::Function& /*f*/) { return nullptr; });
}

void ContextCalls::Report(const Span& span, std::string_view message,
                          std::vector<llvm::Value*> values) {
  llvm::Value* format = b_.CreateGlobalString(FormatOf(span, message, values.size()));
  values.resize(Assert::kMaxValues, llvm::PoisonValue::get(b_.getInt64Ty()));
  values.insert(values.begin(), {context_, failed_, format});
  llvm::Function* report = Helper(
      "tenon.helper.report", b_.getVoidTy(), values, [](llvm::IRBuilder<>& b, llvm::Function& f) {
        f.addFnAttr(llvm::Attribute::Cold);
        llvm::Value* earlier =
            b.CreateAtomicRMW(llvm::AtomicRMWInst::Xchg, f.getArg(1), b.getInt32(1), {},
                              llvm::AtomicOrdering::Monotonic);
        llvm::Value* text =
            b.CreateConstGEP1_64(b.getInt8Ty(), f.getArg(0), offsetof(TenonContext, error));
        std::vector<llvm::Value*> args = {
            text,
            b.CreateSelect(b.CreateIsNull(earlier), b.getInt64(TENON_ERROR_BYTES), b.getInt64(0)),
            f.getArg(2)};
        const llvm::FunctionCallee print =
            f.getParent()->getOrInsertFunction("snprintf", TypeTaking(b.getInt32Ty(), args, true));
        for (int i = 0; i < Assert::kMaxValues; ++i) args.push_back(f.getArg(3 + i));
        return b.CreateCall(print, args);
      });
  b_.CreateCall(report, values);
}

}  // namespace tenon::llvm_backend
