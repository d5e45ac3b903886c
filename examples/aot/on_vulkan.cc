// The same product on Vulkan, with its SPIR-V inside the program.

#include <cstdint>
#include <cstdio>

#include "examples/aot/gpu_matmul.h"
#include "examples/aot/product.h"

namespace {

bool Multiply(TenonContext* context, Product& product) {
  TenonStream& stream = *context->stream;
  const auto allocate = [&](uint64_t bytes) {
    return TenonRange{stream.allocate(context, bytes), 0, bytes};
  };
  const TenonRange ranges[] = {allocate(sizeof product.a), allocate(sizeof product.b),
                               allocate(sizeof product.c)};
  const DLTensor a = {ranges[0].buffer, {kDLVulkan, 0}, 2, {kDLFloat, 32, 1}, product.a_shape};
  const DLTensor b = {ranges[1].buffer, {kDLVulkan, 0}, 2, {kDLFloat, 32, 1}, product.b_shape};
  const DLTensor c = {ranges[2].buffer, {kDLVulkan, 0}, 2, {kDLFloat, 32, 1}, product.c_shape};
  return a.data != nullptr && b.data != nullptr && c.data != nullptr &&
         stream.upload(context, product.a, &ranges[0]) == TENON_OK &&
         stream.upload(context, product.b, &ranges[1]) == TENON_OK &&
         gpu_matmul(context, &a, &b, &c) == TENON_OK &&
         stream.download(context, &ranges[2], product.c) == TENON_OK;
}

}  // namespace

int main() {
  static Product product;
  TenonContext context = {};
  if (TenonVulkanOpen(&context) != TENON_OK || !Multiply(&context, product))
    std::puts(context.error);
  TenonVulkanClose(&context);
  return product.Check();
}
