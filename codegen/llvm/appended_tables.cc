#include "tenon/codegen/llvm/appended_tables.h"

#include <elf.h>

#include <cstring>
#include <string_view>

#include "llvm/IR/Module.h"
#include "tenon/runtime/abi.h"

namespace tenon::llvm_backend {
namespace {

// Linkers for x86-64 put a section of this kind last, where it may pass 2 GB.
constexpr std::string_view kSection = ".lrodata.tenon";

uint64_t Aligned(uint64_t bytes) { return llvm::alignTo(bytes, TENON_ALLOCATION_ALIGNMENT); }

template <class Header>
Header HeaderAt(const std::string& object, size_t offset) {
  Header header;
  std::memcpy(&header, object.data() + offset, sizeof(header));
  return header;
}

}  // namespace

llvm::Value* AppendedTables::AddressOf(const Table& table, llvm::IRBuilder<>& builder) {
  if (start_ == nullptr) {
    start_ = new llvm::GlobalVariable(*builder.GetInsertBlock()->getModule(), builder.getInt8Ty(),
                                      /*isConstant=*/true, llvm::GlobalValue::InternalLinkage,
                                      builder.getInt8(0), "tenon.constants");
    start_->setSection(kSection);
    start_->setExternallyInitialized(true);
    start_->setAlignment(llvm::Align(TENON_ALLOCATION_ALIGNMENT));
  }
  const auto [offset, is_new] =
      offsets_.try_emplace({table.bytes().data(), table.bytes().size()}, bytes_);
  if (is_new) bytes_ += Aligned(tables_.emplace_back(table).bytes().size());
  // As an instruction, the sum cannot become a relocation's addend, which has only 32 bits.
  return builder.CreatePtrAdd(builder.CreateFreeze(start_), builder.getInt64(offset->second));
}

void AppendedTables::AppendTo(std::string& object) const {
  if (tables_.empty()) return;
  const auto file = HeaderAt<Elf64_Ehdr>(object, 0);
  const auto names =
      HeaderAt<Elf64_Shdr>(object, file.e_shoff + file.e_shstrndx * sizeof(Elf64_Shdr));
  for (size_t n = 0; n < file.e_shnum; ++n) {
    const size_t place = file.e_shoff + n * sizeof(Elf64_Shdr);
    auto section = HeaderAt<Elf64_Shdr>(object, place);
    if (&object[names.sh_offset + section.sh_name] != kSection) continue;
    section.sh_offset = Aligned(object.size());
    section.sh_size = bytes_;
    std::memcpy(&object[place], &section, sizeof(section));
    object.reserve(section.sh_offset + bytes_);
    object.resize(section.sh_offset);
    for (const Table& table : tables_) {
      object += table.bytes();
      object.resize(Aligned(object.size()));
    }
  }
}

}  // namespace tenon::llvm_backend
