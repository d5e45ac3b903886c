#ifndef TENON_CODEGEN_LLVM_TASK_CACHE_H_
#define TENON_CODEGEN_LLVM_TASK_CACHE_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "llvm/IR/Function.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon::llvm_backend {

// The functions that run parallel loops. Loops that differ only in the values that they capture
// share one, as those in the layers of a network do.
class TaskCache {
 public:
  // The slot for the loop's function, for the caller to fill if it is null. `uses` are the loop's
  // free variables. `captured` has their values and any others that the task gets.
  llvm::Function*& Find(const Stmt& loop, const std::vector<Var>& uses,
                        const std::vector<llvm::Value*>& captured);

 private:
  struct Entry {
    PrimFunc loop;
    std::vector<llvm::Value*> constants;
    llvm::Function* task;
  };

  absl::flat_hash_map<size_t, std::vector<Entry>> by_hash_;
};

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_TASK_CACHE_H_
