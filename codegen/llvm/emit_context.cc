#include "tenon/codegen/llvm/emit_context.h"

#include <string>

#include "absl/strings/str_replace.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Module.h"
#include "tenon/codegen/llvm/emit_control.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/semantics/assertion.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/runtime/abi.h"

namespace tenon::llvm_backend {

namespace {

llvm::Value* CallLibc(llvm::IRBuilder<>& b, const char* name, llvm::Type* result,
                      const std::vector<llvm::Value*>& args) {
  return b.CreateCall(
      b.GetInsertBlock()->getModule()->getOrInsertFunction(name, TypeTaking(result, args)), args);
}

// `args` start with the text to write, the room for it and the format.
llvm::Value* CallSnprintf(llvm::IRBuilder<>& b, const std::vector<llvm::Value*>& args) {
  llvm::FunctionType* type =
      TypeTaking(b.getInt32Ty(), {args.begin(), args.begin() + 3}, /*variadic=*/true);
  return b.CreateCall(b.GetInsertBlock()->getModule()->getOrInsertFunction("snprintf", type), args);
}

// A function of the module that `caller` is in, built by `body` on first use.
llvm::Function* Helper(llvm::IRBuilder<>& caller, const char* name, llvm::Type* result,
                       const std::vector<llvm::Value*>& args,
                       absl::FunctionRef<llvm::Value*(llvm::IRBuilder<>&, llvm::Function&)> body) {
  llvm::Module* module = caller.GetInsertBlock()->getModule();
  if (llvm::Function* known = module->getFunction(name)) return known;
  llvm::IRBuilder<> b(caller.getContext());
  llvm::Function* helper = BeginFunction(b, TypeTaking(result, args), name, *module);
  llvm::Value* value = body(b, *helper);
  result->isVoidTy() ? b.CreateRetVoid() : b.CreateRet(value);
  return helper;
}

}  // namespace

llvm::FunctionType* TypeTaking(llvm::Type* result, const std::vector<llvm::Value*>& args,
                               bool variadic) {
  const auto types = llvm::map_to_vector(args, [](llvm::Value* arg) { return arg->getType(); });
  return llvm::FunctionType::get(result, types, variadic);
}

llvm::Value* LoadField(llvm::IRBuilder<>& b, llvm::Type* type, llvm::Value* base, size_t offset) {
  return b.CreateLoad(type, b.CreateConstGEP1_64(b.getInt8Ty(), base, offset));
}

llvm::GlobalVariable* AddConstant(llvm::IRBuilder<>& b, llvm::Constant* value, const char* name) {
  return new llvm::GlobalVariable(*b.GetInsertBlock()->getModule(), value->getType(),
                                  /*isConstant=*/true, llvm::GlobalValue::PrivateLinkage, value,
                                  name);
}

ContextCalls ContextCalls::ForEntry(llvm::IRBuilder<>& b, llvm::Value* context) {
  llvm::Value* failed = b.CreateAlloca(b.getInt32Ty());
  llvm::Value* empty =
      b.CreateAlloca(llvm::ArrayType::get(b.getInt64Ty(), sizeof(TenonContext) / 8));
  b.CreateStore(b.getInt32(0), failed);
  b.CreateMemSet(empty, b.getInt8(0), offsetof(TenonContext, error), llvm::Align(8));
  return {b, b.CreateSelect(b.CreateIsNull(context), empty, context), failed};
}

void WriteTypeName(llvm::IRBuilder<>& caller, llvm::Value* tensor, llvm::Value* text) {
  const auto body = [](llvm::IRBuilder<>& b, llvm::Function& f) {
    // The helper runs only when a call is refused, so it is not worth the time to optimize.
    f.addFnAttr(llvm::Attribute::OptimizeNone);
    f.addFnAttr(llvm::Attribute::NoInline);
    const auto field = [&](int bits, size_t offset) {
      return b.CreateZExt(LoadField(b, b.getIntNTy(bits), f.getArg(0), offset), b.getInt32Ty());
    };
    llvm::Value* code = field(8, offsetof(DLTensor, dtype.code));
    llvm::Value* lanes = field(16, offsetof(DLTensor, dtype.lanes));
    llvm::Value* kind = b.CreateGlobalString(std::end(kTypeKindNames)[-1]);
    for (size_t n = 0; n + 1 < std::size(kTypeKindNames); ++n)
      kind = b.CreateSelect(b.CreateICmpEQ(code, b.getInt32(n)),
                            b.CreateGlobalString(kTypeKindNames[n]), kind);
    // With a precision of 0, printf writes nothing for a zero.
    llvm::Value* bits = b.CreateSelect(b.CreateICmpEQ(code, b.getInt32(kDLBool)), b.getInt32(0),
                                       field(8, offsetof(DLTensor, dtype.bits)));
    llvm::Value* format =
        b.CreateSelect(b.CreateICmpEQ(lanes, b.getInt32(1)), b.CreateGlobalString("%s%.0d"),
                       b.CreateGlobalString("%s%.0dx%d"));
    return CallSnprintf(b, {f.getArg(1), b.getInt64(kTypeNameBytes), format, kind, bits, lanes});
  };
  caller.CreateCall(
      Helper(caller, "tenon.helper.type_name", caller.getVoidTy(), {tensor, text}, body),
      {tensor, text});
}

llvm::Value* ContextCalls::CallMember(size_t offset, const char* fallback, llvm::Type* result,
                                      const std::vector<llvm::Value*>& args, Body body) {
  llvm::Function* helper = Helper(b_, fallback, result, args, body);
  llvm::Value* member = LoadField(b_, b_.getPtrTy(), context_, offset);
  return b_.CreateCall(helper->getFunctionType(),
                       b_.CreateSelect(b_.CreateIsNull(member), helper, member), args);
}

llvm::Value* ContextCalls::ParallelFor(llvm::Function* task, llvm::Value* closure,
                                       llvm::Value* count, llvm::Value* work) {
  return CallMember(offsetof(TenonContext, parallel_for), "tenon.helper.serial_for",
                    b_.getInt32Ty(), {context_, task, closure, count, work},
                    [&](llvm::IRBuilder<>& b, llvm::Function& f) {
                      return b.CreateCall(task->getFunctionType(), f.getArg(1),
                                          {f.getArg(2), b.getInt64(0), f.getArg(3)});
                    });
}

llvm::Value* ContextCalls::Allocate(llvm::Value* bytes) {
  return CallMember(offsetof(TenonContext, allocate), "tenon.helper.allocate", b_.getPtrTy(),
                    {context_, bytes}, [](llvm::IRBuilder<>& b, llvm::Function& f) {
                      // aligned_alloc wants a nonzero multiple of the alignment.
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

// The diagnostic, as printf wants it.
llvm::Constant* ContextCalls::FormatOf(const Assert& check, const Span& span) {
  std::string format = absl::StrReplaceAll(FailureOf(check, span).Format(), {{"%", "%%"}});
  for (const Expr& value : check.values)
    format.replace(format.find('\1'), 1, value.type() == kHandle ? "%s" : "%lld");
  return b_.CreateGlobalString(format);
}

void ContextCalls::Report(const Span& span, std::string_view message) {
  Report(FormatOf({.message = std::string(message)}, span), {});
}

void ContextCalls::Report(llvm::Value* format, std::vector<llvm::Value*> values) {
  for (llvm::Value*& value : values) value = b_.CreateBitOrPointerCast(value, b_.getInt64Ty());
  values.resize(Assert::kMaxValues, llvm::PoisonValue::get(b_.getInt64Ty()));
  values.insert(values.begin(), {context_, failed_, format});
  llvm::Function* report = Helper(
      b_, "tenon.helper.report", b_.getVoidTy(), values,
      [](llvm::IRBuilder<>& b, llvm::Function& f) {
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

        for (int i = 0; i < Assert::kMaxValues; ++i) args.push_back(f.getArg(3 + i));
        return CallSnprintf(b, args);
      });
  b_.CreateCall(report, values);
}

}  // namespace tenon::llvm_backend
