#include "scale.h"
#include "shift.h"

int main(void) {
  float a[] = {1, 2, 3}, b[3];
  int64_t shape[] = {3};
  const DLTensor A = {a, {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, shape, NULL, 0};
  const DLTensor B = {b, {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, shape, NULL, 0};
  if (scale(NULL, &A) != TENON_OK || shift(NULL, &A, &B) != TENON_OK) return 1;
  return b[0] == 13 && b[2] == 19 ? 0 : 1;
}
