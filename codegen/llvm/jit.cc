#include "tenon/codegen/llvm/jit.h"

#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/MemoryBuffer.h"
#include "tenon/codegen/llvm/machine.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"

namespace tenon {

namespace {

absl::Status LoadError(llvm::Error error) {
  return BrokenInvariant(
      absl::StrCat("cannot load the kernel: ", llvm::toString(std::move(error))));
}

absl::StatusOr<std::vector<llvm::MemoryBufferRef>> ObjectsIn(llvm::MemoryBufferRef file) {
  if (!file.getBuffer().starts_with(llvm::object::ArchiveMagic)) return std::vector{file};
  auto archive = llvm::object::Archive::create(file);
  if (!archive) return LoadError(archive.takeError());
  std::vector<llvm::MemoryBufferRef> objects;
  llvm::Error error = llvm::Error::success();
  for (const llvm::object::Archive::Child& child : (*archive)->children(error)) {
    auto object = child.getMemoryBufferRef();
    if (!object) return LoadError(object.takeError());
    objects.push_back(*object);
  }
  if (error) return LoadError(std::move(error));
  return objects;
}

}  // namespace

absl::StatusOr<std::shared_ptr<void>> LoadObject(std::string_view object,
                                                 const std::string& symbol) {
  const std::vector<llvm::MemoryBufferRef> files = TENON_TRY(ObjectsIn({object, "kernel"}));
  // This sets up LLVM's targets.
  TENON_TRY(llvm_backend::CreateMachine({}));
  auto created =
      llvm::orc::LLJITBuilder().setPlatformSetUp(llvm::orc::setUpInactivePlatform).create();
  if (!created) return LoadError(created.takeError());
  const std::shared_ptr<llvm::orc::LLJIT> jit = std::move(*created);
  for (const llvm::MemoryBufferRef& file : files) {
    auto copy = llvm::MemoryBuffer::getMemBufferCopy(file.getBuffer());
    auto parsed = llvm::object::ObjectFile::createObjectFile(*copy);
    if (!parsed) return LoadError(parsed.takeError());
    if ((*parsed)->getArch() != llvm::Triple::x86_64)
      return BrokenInvariant("cannot load the kernel: it is not for x86-64");
    if (llvm::Error error = jit->addObjectFile(std::move(copy))) return LoadError(std::move(error));
  }
  auto address = jit->lookup(symbol);
  if (!address) return LoadError(address.takeError());
  return std::shared_ptr<void>(jit, address->toPtr<void*>());
}

}  // namespace tenon
