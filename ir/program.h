#ifndef TENON_IR_PROGRAM_H_
#define TENON_IR_PROGRAM_H_

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// A function as the kernels that it is made of, and the order in which it calls them. Layers that
// differ only in their tensors share one kernel.
struct Program {
  // Its parameters are its tensors, and then the entry's scalars. It has the entry's sizes too.
  struct Kernel {
    PrimFunc func;
    // It reads only constants, and runs while the program is compiled. It has no scalars or sizes.
    bool is_constant = false;
    bool is_lowered = false;
    // If it is a version for some values of the sizes, the kernel that serves all of them.
    std::optional<size_t> general;
  };

  struct Call {
    size_t kernel;
    std::vector<Buffer> tensors;
    std::string stages;  // Their names, for a profile.
    Expr condition;      // On the sizes. The call is made only where this holds; null means true.
  };

  // A tensor that lies in another's memory, `offset` elements in. The base is no view itself.
  struct View {
    Buffer base;
    Expr offset;
  };

  View PlaceOf(const Buffer& tensor) const {
    const auto found = views.find(tensor);
    return found != views.end() ? found->second : View{tensor, Index(0)};
  }

  // The function that was cut up, which callers see. If there are no kernels, it does all the work.
  PrimFunc entry;
  std::vector<Stmt> checks;  // Of the sizes and scalars, before any call.
  std::vector<Kernel> kernels;
  std::vector<Call> calls;
  // A call's tensor that is in neither of these, and is not an argument, is a temporary.
  absl::flat_hash_map<Buffer, View> views;
  absl::flat_hash_map<Buffer, Table> constants;
};

}  // namespace tenon

#endif  // TENON_IR_PROGRAM_H_
