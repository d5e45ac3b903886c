#ifndef TENON_EXAMPLES_AOT_PRODUCT_H_
#define TENON_EXAMPLES_AOT_PRODUCT_H_

#include <cstdint>
#include <cstdio>

// The operands of both examples: small whole numbers, so that any order of adding is exact.
struct Product {
  static constexpr int kM = 50;
  static constexpr int kN = 192;
  static constexpr int kK = 128;

  Product() {
    for (int i = 0; i < kM * kK; ++i) a[i] = i % 7 - 3;
    for (int i = 0; i < kK * kN; ++i) b[i] = i % 5 - 2;
  }

  // Returns the exit status.
  int Check() const {
    for (int i = 0; i < kM * kN; ++i) {
      float sum = 0;
      for (int k = 0; k < kK; ++k) sum += a[i / kN * kK + k] * b[k * kN + i % kN];
      if (c[i] == sum) continue;
      std::printf("element %d is %g, and should be %g\n", i, c[i], sum);
      return 1;
    }
    std::puts("The product is right.");
    return 0;
  }

  float a[kM * kK];
  float b[kK * kN];
  float c[kM * kN] = {};
  int64_t a_shape[2] = {kM, kK};
  int64_t b_shape[2] = {kK, kN};
  int64_t c_shape[2] = {kM, kN};
};

#endif  // TENON_EXAMPLES_AOT_PRODUCT_H_
