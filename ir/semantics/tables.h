#ifndef TENON_IR_SEMANTICS_TABLES_H_
#define TENON_IR_SEMANTICS_TABLES_H_

#include "tenon/ir/function.h"

namespace tenon {

// Makes each T.allocate_const one read-only array for the whole call, so that no later pass has to
// copy it for an iteration or a thread.
//
//   for i:                                  t = allocate_const([...])
//     t = allocate_const([...])       =>    for i:
//     B[i] = t[I[i]]                          B[i] = t[I[i]]
//
// A table that the function writes becomes an ordinary temporary, which starts as a copy of it.
PrimFunc HoistTables(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_IR_SEMANTICS_TABLES_H_
