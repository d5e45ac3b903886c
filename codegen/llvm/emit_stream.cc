#include "tenon/codegen/llvm/emit_stream.h"

#include <cstdint>

#include "llvm/IR/Constants.h"
#include "llvm/Support/xxhash.h"
#include "tenon/codegen/llvm/emit_context.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"

namespace tenon::llvm_backend {

llvm::Value* StreamCalls::Stream() {
  return LoadField(b_, b_.getPtrTy(), context_, offsetof(TenonContext, stream));
}

llvm::Value* StreamCalls::CallMember(size_t offset, llvm::Type* result,
                                     std::vector<llvm::Value*> args) {
  args.insert(args.begin(), context_);
  llvm::Value* member = LoadField(b_, b_.getPtrTy(), Stream(), offset);
  return b_.CreateCall(TypeTaking(result, args), member, args);
}

llvm::Value* StreamCalls::Allocate(llvm::Value* bytes) {
  return CallMember(offsetof(TenonStream, allocate), b_.getPtrTy(), {bytes});
}

llvm::Value* StreamCalls::CopyOf(const Table& table, llvm::Value* address) {
  return CallMember(
      offsetof(TenonStream, constant), b_.getPtrTy(),
      {address, b_.getInt64(table.bytes().size()), b_.getInt64(llvm::xxh3_64bits(table.bytes()))});
}

void StreamCalls::RequireFormat() {
  llvm::Value* none = llvm::ConstantPointerNull::get(b_.getPtrTy());
  llvm::Value* one = b_.getInt64(1);
  require_(b_.CreateIsNull(CallMember(offsetof(TenonStream, dispatch), b_.getInt32Ty(),
                                      {Embed({.format = TENON_SHADER_FORMAT, .features = ""}), none,
                                       none, Packed({one, one, one})})));
}

llvm::Value* StreamCalls::Finish() {
  return CallMember(offsetof(TenonStream, finish), b_.getInt32Ty(), {});
}

void StreamCalls::Release(llvm::Value* buffer) {
  CallMember(offsetof(TenonStream, release), b_.getVoidTy(), {buffer});
}

llvm::Value* StreamCalls::Packed(const std::vector<llvm::Value*>& values) {
  llvm::StructType* layout = llvm::StructType::get(
      b_.getContext(), TypeTaking(b_.getVoidTy(), values)->params(), /*isPacked=*/true);
  llvm::AllocaInst* memory = exprs_.Reserve(layout);
  memory->setAlignment(llvm::Align(8));
  for (size_t i = 0; i < values.size(); ++i)
    b_.CreateAlignedStore(values[i], b_.CreateStructGEP(layout, memory, i), llvm::Align(4));
  return memory;
}

llvm::Value* StreamCalls::Emit(const Call& call) {
  if (call.callee == Intrinsic::kDownload) return Download(call);
  llvm::Value* status = call.callee == Intrinsic::kDispatch ? Dispatch(call) : Finish();
  require_(b_.CreateIsNull(status));
  return status;
}

llvm::Value* StreamCalls::Dispatch(const Call& call) {
  const TenonShader& shader = *shaders_[*AsInt(call.args[0])];
  const auto packed = [&](size_t begin, size_t end) {
    std::vector<llvm::Value*> values;
    for (size_t i = begin; i < end; ++i) {
      llvm::Value* value = exprs_.Emit(call.args[i]);
      values.push_back(call.args[i].type().bits < 32 ? b_.CreateZExt(value, b_.getInt32Ty())
                                                     : value);
    }
    return Packed(values);
  };
  const size_t first_scalar = 4 + 3 * shader.binding_count;
  return CallMember(offsetof(TenonStream, dispatch), b_.getInt32Ty(),
                    {Embed(shader), packed(4, first_scalar), packed(first_scalar, call.args.size()),
                     packed(1, 4)});
}

llvm::Value* StreamCalls::Download(const Call& call) {
  llvm::Type* stored = exprs_.TypeOf(call.type.is_bool() ? kUInt8 : call.type);
  llvm::Value* cell = exprs_.Reserve(stored);
  llvm::Value* range = Packed(
      {exprs_.Emit(call.args[0]), exprs_.Emit(call.args[1]), b_.getInt64(call.type.bytes())});
  require_(
      b_.CreateIsNull(CallMember(offsetof(TenonStream, download), b_.getInt32Ty(), {range, cell})));
  llvm::Value* value = b_.CreateLoad(stored, cell);
  return call.type.is_bool() ? b_.CreateIsNotNull(value) : value;
}

llvm::Constant* StreamCalls::Embed(const TenonShader& shader) {
  const auto global = [&](llvm::Constant* value) { return AddConstant(b_, value, "shader"); };
  const auto record = [&](const std::vector<llvm::Constant*>& members) {
    return llvm::ConstantStruct::getAnon(b_.getContext(), members);
  };
  std::vector<llvm::Constant*> bindings(shader.binding_count);
  for (size_t i = 0; i < bindings.size(); ++i)
    bindings[i] = record({b_.CreateGlobalString(shader.bindings[i].name),
                          b_.getInt32(shader.bindings[i].is_written)});
  std::vector<llvm::Constant*> failures(shader.failure_count);
  for (size_t i = 0; i < failures.size(); ++i)
    failures[i] = b_.CreateGlobalString(shader.failures[i]);
  static_assert(sizeof(TenonShader) == 88, "the members below are those of TenonShader");
  std::vector<llvm::Constant*> members = {
      b_.getInt32(shader.format),
      b_.getInt32(shader.word_count),
      global(llvm::ConstantDataArray::get(b_.getContext(),
                                          llvm::ArrayRef(shader.words, shader.word_count))),
      b_.getInt64(shader.hash),
      b_.CreateGlobalString(shader.features),
      global(record(bindings)),
      global(record(failures))};
  const auto [x, y, z] = shader.workgroup_size;
  for (const uint32_t number :
       {shader.binding_count, shader.failure_count, shader.scalar_bytes, shader.scalars_are_pushed,
        shader.shared_bytes, x, y, z, shader.flags})
    members.push_back(b_.getInt32(number));
  return global(record(members));
}

}  // namespace tenon::llvm_backend
