#include "tenon/codegen/llvm/jit.h"

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/MemoryBuffer.h"
#include "tenon/codegen/llvm/machine.h"
#include "tenon/ir/try.h"

namespace tenon {

namespace {

absl::Status LoadError(llvm::Error error) {
  return absl::InternalError(
      absl::StrCat("cannot load the kernel: ", llvm::toString(std::move(error))));
}

}  // namespace

absl::StatusOr<std::shared_ptr<void>> LoadObject(std::string_view object,
                                                 const std::string& symbol) {
  auto file = llvm::object::ObjectFile::createObjectFile(llvm::MemoryBufferRef(object, "kernel"));
  if (!file) return LoadError(file.takeError());
  if ((*file)->getArch() != llvm::Triple::x86_64)
    return absl::InternalError("cannot load the kernel: it is not for x86-64");
  // This sets up LLVM's targets.
  TENON_TRY(llvm_backend::CreateMachine({}));
  auto created =
      llvm::orc::LLJITBuilder().setPlatformSetUp(llvm::orc::setUpInactivePlatform).create();
  if (!created) return LoadError(created.takeError());
  const std::shared_ptr<llvm::orc::LLJIT> jit = std::move(*created);
  if (llvm::Error error = jit->addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(object)))
    return LoadError(std::move(error));
  auto address = jit->lookup(symbol);
  if (!address) return LoadError(address.takeError());
  return std::shared_ptr<void>(jit, address->toPtr<void*>());
}

}  // namespace tenon
