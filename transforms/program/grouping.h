#ifndef TENON_TRANSFORMS_PROGRAM_GROUPING_H_
#define TENON_TRANSFORMS_PROGRAM_GROUPING_H_

#include <cstddef>
#include <vector>

#include "tenon/transforms/program/dataflow.h"

namespace tenon {

// Shares the statements out among kernels. Gives the positions of each kernel's statements, with
// the kernels in an order in which they can run.
//
// A statement joins the kernel that holds everything that uses its result, so only a kernel's last
// statement has results for other kernels. A kernel has one product, with the elementwise work that
// follows it. It has two where a softmax lies between them, as in attention. The rules look only at
// a statement's neighbours, so layers that are alike are grouped alike.
std::vector<std::vector<size_t>> GroupStatements(const Dataflow& flow);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_PROGRAM_GROUPING_H_
