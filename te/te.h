#ifndef TENON_TE_TE_H_
#define TENON_TE_TE_H_

// Tensor expressions and their schedules. docs/te.md is the guide.

// IWYU pragma: begin_exports
#include "tenon/te/axis.h"
#include "tenon/te/compute.h"
#include "tenon/te/extern.h"
#include "tenon/te/generator.h"
#include "tenon/te/lower.h"
#include "tenon/te/overwrite.h"
#include "tenon/te/reduction.h"
#include "tenon/te/scan.h"
#include "tenon/te/schedule.h"
#include "tenon/te/state.h"
#include "tenon/te/tensor.h"
#include "tenon/te/to_prim_func.h"
#include "tenon/te/value.h"
// IWYU pragma: end_exports

#endif  // TENON_TE_TE_H_
