#ifndef TENON_IR_SEMANTICS_SCOPED_MEMORY_H_
#define TENON_IR_SEMANTICS_SCOPED_MEMORY_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Where the temporaries that a script declares shared or local really live. A
// script may allocate one anywhere above its uses, usually at the top.
//
//  - If only kernels use it, each has its own.
//  - If a local one is used in just one virtual thread, that has its own.
//  - If it is used outside kernels, or one kernel writes it for another to read, it is ordinary
//  memory.
struct ScopedMemory {
  static ScopedMemory Find(const Stmt& body);

  absl::flat_hash_set<Var> moved;  // Data variables.
  std::vector<Buffer> ordinary;
  // For a kernel or a virtual thread's loop, the definitions that move to its start.
  absl::flat_hash_map<const For*, std::vector<Stmt>> kernel_definitions;
  absl::flat_hash_map<const For*, std::vector<Stmt>> virtual_definitions;
};

// The data variable that an Allocate or a DeclareView is about, or that an Attribute makes
// volatile. Else null.
Var MemoryDescribedBy(const Stmt& stmt);

}  // namespace tenon

#endif  // TENON_IR_SEMANTICS_SCOPED_MEMORY_H_
