// Runs a model that was compiled at build time. The program holds no compiler and no ONNX library.

#include <stdio.h>
#include <stdlib.h>

#include "examples/model/edges.h"

enum { kHeight = 48, kWidth = 64 };

static DLTensor Floats(int rank, int64_t* shape) {
  return (DLTensor){
      .device = {kDLCPU, 0}, .ndim = rank, .dtype = {kDLFloat, 32, 1}, .shape = shape};
}

static float* Allocate(DLTensor* tensor) {
  size_t count = 1;
  for (int d = 0; d < tensor->ndim; ++d) count *= tensor->shape[d];
  return tensor->data = calloc(count, sizeof(float));
}

int main(void) {
  int64_t image_shape[] = {1, 1, kHeight, kWidth};
  int64_t edges_shape[4];
  int64_t shares_shape[2];
  DLTensor image = Floats(4, image_shape);
  DLTensor found = Floats(4, edges_shape);
  DLTensor shares = Floats(2, shares_shape);
  tenon_shapes_edges(&image, &found, &shares);

  float* pixels = Allocate(&image);
  Allocate(&found);
  const float* share = Allocate(&shares);
  for (int i = 0; i < kHeight * kWidth; ++i) pixels[i] = i % 4 < 2 ? 1.0F : 0.0F;

  TenonContext* context = TenonContextCreate(0);
  const int failed = edges(context, &image, &found, &shares) != TENON_OK;
  if (failed) puts(context->error);
  printf("%d x %d edges, %.0f%% vertical\n", (int)edges_shape[2], (int)edges_shape[3],
         100 * share[1]);
  const int saw_stripes = share[1] > 0.9;

  TenonContextDestroy(context);
  free(image.data);
  free(found.data);
  free(shares.data);
  return failed || !saw_stripes;
}
