#ifndef TENON_ANALYSIS_ARITH_INEQUALITIES_H_
#define TENON_ANALYSIS_ARITH_INEQUALITIES_H_

#include <vector>

#include "tenon/analysis/arith/affine_form.h"

namespace tenon {

// Whether no integers make every form at least 0, with each atom taken as an
// independent unknown. Uses Fourier-Motzkin elimination, rounding each derived
// inequality to the integers. Gives up, with false, after a fixed amount of work.
bool AreContradictory(const std::vector<AffineForm>& nonnegative);

}  // namespace tenon

#endif  // TENON_ANALYSIS_ARITH_INEQUALITIES_H_
