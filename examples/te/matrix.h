#ifndef TENON_EXAMPLES_TE_MATRIX_H_
#define TENON_EXAMPLES_TE_MATRIX_H_

#include <array>
#include <cstdint>
#include <iostream>
#include <vector>

#include "dlpack/dlpack.h"

// A row-major float32 matrix, for the examples to call their kernels with.
class Matrix {
 public:
  // Holds small integers, so that sums and products of them are exact.
  Matrix(int64_t rows, int64_t columns) : shape_{rows, columns}, values_(rows * columns) {
    for (int64_t i = 0; i < rows * columns; ++i) values_[i] = (i * i + rows) % 11 - 5;
  }

  float operator()(int64_t row, int64_t column) const { return values_[row * shape_[1] + column]; }
  float* data() { return values_.data(); }
  uint64_t bytes() const { return values_.size() * sizeof(float); }
  DLTensor AsDLTensor() { return {data(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape_.data()}; }

  // Compares each element with `expected(row, column)`, and returns an exit status.
  template <class Expected>
  int Check(Expected expected) const {
    for (int64_t row = 0; row < shape_[0]; ++row) {
      for (int64_t column = 0; column < shape_[1]; ++column) {
        if ((*this)(row, column) == expected(row, column)) continue;
        std::cerr << "element " << row << ", " << column << " is wrong\n";
        return 1;
      }
    }
    std::cout << "all " << values_.size() << " elements are right\n";
    return 0;
  }

  int CheckIsProduct(const Matrix& a, const Matrix& b) const {
    return Check([&](int64_t row, int64_t column) {
      float sum = 0;
      for (int64_t k = 0; k < a.shape_[1]; ++k) sum += a(row, k) * b(k, column);
      return sum;
    });
  }

 private:
  std::array<int64_t, 2> shape_;
  std::vector<float> values_;
};

#endif  // TENON_EXAMPLES_TE_MATRIX_H_
