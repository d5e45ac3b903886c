#ifndef TENON_TRANSFORMS_PROGRAM_ONE_ROW_H_
#define TENON_TRANSFORMS_PROGRAM_ONE_ROW_H_

#include "tenon/ir/program.h"

namespace tenon {

// Gives each kernel a second version for calls with a single row, as a language model has for each
// token after its prompt. The weights then come from memory once each, which needs another
// schedule.
//
//   f0(X, W, Y)      =>      if batch == 1 and n == 1: f1(X, W, Y)
//                            else: f0(X, W, Y)
//
// That is done if sizes alone count the rows of every product with weights. It is not done for an
// encoder, whose scores are [rows, rows], since it is rarely called with one row.
//
// Returns whether it has added any. Requires: the kernels are not lowered.
bool AddVersionsForOneRow(Program& program);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_PROGRAM_ONE_ROW_H_
