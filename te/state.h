#ifndef TENON_TE_STATE_H_
#define TENON_TE_STATE_H_

#include "tenon/te/tensor.h"

namespace tenon::te {

// An argument that a call updates in place, such as a cache. `before` is the placeholder, and is
// listed among the arguments. `after` is what it holds when the call returns, and is not listed.
//
// Every stage that reads `before` sees the old values. If `after` is an Overwrite or an elementwise
// formula of it, and nothing needs the old values later, it is computed in place. Otherwise it is
// computed apart, and copied there at the end.
struct State {
  Tensor before;
  Tensor after;
};

}  // namespace tenon::te

#endif  // TENON_TE_STATE_H_
