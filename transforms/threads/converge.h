#ifndef TENON_TRANSFORMS_THREADS_CONVERGE_H_
#define TENON_TRANSFORMS_THREADS_CONVERGE_H_

#include "tenon/analysis/dependence/divergence.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Makes every thread reach every barrier in `body`, by turning the branches and
// loops around them that differ along `threads` into conditions on the rest.
//
//   if tx < 40:           taken = tx < 40
//     A            =>     if taken: A
//     barrier             barrier
//     B                   if taken: B
//
// A loop whose length differs goes on until no thread wants it to.
Stmt Converge(const Stmt& body, const Divergence& divergence, Axes threads);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_THREADS_CONVERGE_H_
