#ifndef TENON_TE_OPS_OPS_H_
#define TENON_TE_OPS_OPS_H_

// The operator library. Each operator adds ordinary stages, the last of them under its `name`.

// IWYU pragma: begin_exports
#include "tenon/te/ops/bits.h"
#include "tenon/te/ops/blocks.h"
#include "tenon/te/ops/cached_attention.h"
#include "tenon/te/ops/elementwise.h"
#include "tenon/te/ops/fourier.h"
#include "tenon/te/ops/indexing.h"
#include "tenon/te/ops/linear.h"
#include "tenon/te/ops/neural.h"
#include "tenon/te/ops/operators.h"
#include "tenon/te/ops/quantized.h"
#include "tenon/te/ops/recurrent.h"
#include "tenon/te/ops/reduce.h"
#include "tenon/te/ops/sampling.h"
#include "tenon/te/ops/shape.h"
#include "tenon/te/ops/windows.h"
// IWYU pragma: end_exports

#endif  // TENON_TE_OPS_OPS_H_
