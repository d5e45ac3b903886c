#ifndef TENON_TE_SCAN_H_
#define TENON_TE_SCAN_H_

#include <string>
#include <vector>

#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te {

// A tensor whose elements follow from its own earlier ones along `dimension`:
//
//   Tensor state = Placeholder({m, n}, "state");
//   Tensor init = Compute({1, n}, [&](Value t, Value i) { return X(0, i); });
//   Tensor update = Compute({m, n}, [&](Value t, Value i) { return state(t - 1, i) + X(t, i); });
//   Tensor sums = Scan(init, update, state);
//
// The result starts as a copy of `init`. `update` gives the rest, step by step, and reads the
// earlier steps as `state`. The stages between those two are the scan's cell: they have the same
// dimension for time, and read each other at the current step only.
Tensor Scan(const Tensor& init, const Tensor& update, const Tensor& state,
            const std::string& name = "scan", int dimension = 0);

// Several states that advance together. Returns a tensor for each.
Items<Tensor> ScanTogether(const Tensors& inits, const Tensors& updates, const Tensors& states,
                           const std::string& name = "scan", int dimension = 0);

}  // namespace tenon::te

#endif  // TENON_TE_SCAN_H_
