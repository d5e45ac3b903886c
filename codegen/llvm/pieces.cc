#include "tenon/codegen/llvm/pieces.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Transforms/Utils/SplitModule.h"
#include "tenon/support/concurrently.h"
#include "tenon/support/try.h"

namespace tenon::llvm_backend {
namespace {

// More pieces keep more threads busy, and each costs a trip through bitcode. Neither limit depends
// on the machine, so the same input gives the same bytes.
constexpr unsigned kInstructionsEach = 10'000;
constexpr unsigned kMaxPieces = 8;

// An LLVMContext serves one thread, so each piece travels to its thread's context as bitcode.
std::vector<std::string> Split(llvm::Module& module, unsigned count) {
  std::vector<std::string> pieces;
  const auto keep = [&](const std::unique_ptr<llvm::Module>& piece) {
    for (llvm::GlobalValue& symbol : piece->global_values()) {
      if (!symbol.isDeclaration()) continue;
      // Another piece may be loaded too far away for a relative address.
      symbol.setVisibility(llvm::GlobalValue::DefaultVisibility);
      symbol.setDSOLocal(false);
    }
    llvm::raw_string_ostream stream(pieces.emplace_back());
    llvm::WriteBitcodeToFile(*piece, stream);
  };
  llvm::SplitModule(module, count, keep, /*PreserveLocals=*/false, /*RoundRobin=*/true);
  return pieces;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> CompileInPieces(
    llvm::Module& module, absl::FunctionRef<absl::StatusOr<std::string>(llvm::Module&)> compile) {
  std::vector<absl::StatusOr<std::string>> objects(
      std::clamp(module.getInstructionCount() / kInstructionsEach, 1U, kMaxPieces));
  if (objects.size() == 1) {
    objects[0] = compile(module);
  } else {
    const std::vector<std::string> pieces = Split(module, objects.size());
    Concurrently(pieces.size(), [&](size_t n) {
      llvm::LLVMContext context;
      context.setDiscardValueNames(true);
      objects[n] = compile(*llvm::cantFail(llvm::parseBitcodeFile({pieces[n], "piece"}, context)));
    });
  }
  std::vector<std::string> made;
  made.reserve(objects.size());
  for (absl::StatusOr<std::string>& object : objects) made.push_back(TENON_TRY(std::move(object)));
  return made;
}

std::string ArchiveOf(const std::vector<std::string>& objects) {
  std::vector<llvm::NewArchiveMember> members;
  members.reserve(objects.size());
  for (const std::string& object : objects)
    members.emplace_back(llvm::MemoryBufferRef(object, "kernel.o"));
  return llvm::cantFail(llvm::writeArchiveToBuffer(members, llvm::SymtabWritingMode::NormalSymtab,
                                                   llvm::object::Archive::K_GNU,
                                                   /*Deterministic=*/true, /*Thin=*/false))
      ->getBuffer()
      .str();
}

}  // namespace tenon::llvm_backend
