// Runs a matrix product that was compiled at build time. The program holds no compiler.

#include <cstdio>

#include "examples/aot/matmul.h"
#include "examples/aot/product.h"

int main() {
  static Product product;
  const DLTensor a = {product.a, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, product.a_shape};
  const DLTensor b = {product.b, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, product.b_shape};
  const DLTensor c = {product.c, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, product.c_shape};

  TenonContext* context = TenonContextCreate(0);
  if (context == nullptr) return 1;
  if (matmul(context, &a, &b, &c) != TENON_OK) std::puts(context->error);
  TenonContextDestroy(context);
  return product.Check();
}
