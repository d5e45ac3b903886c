#ifndef TENON_CODEGEN_LLVM_APPENDED_TABLES_H_
#define TENON_CODEGEN_LLVM_APPENDED_TABLES_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "llvm/IR/IRBuilder.h"
#include "tenon/ir/expr.h"

namespace tenon::llvm_backend {

// Tables that go around LLVM, which would hold several copies of a model's weights. The module gets
// a section with one byte in their place, and the object file gets their bytes once it is made.
class AppendedTables {
 public:
  // A table that is asked for twice is stored once.
  llvm::Value* AddressOf(const Table& table, llvm::IRBuilder<>& builder);

  // `object` is the ELF file of that module, or of a piece of it. A piece without the section stays
  // as it is.
  void AppendTo(std::string& object) const;

 private:
  llvm::GlobalVariable* start_ = nullptr;
  std::vector<Table> tables_;
  absl::flat_hash_map<std::pair<const void*, size_t>, uint64_t> offsets_;
  uint64_t bytes_ = 0;
};

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_APPENDED_TABLES_H_
