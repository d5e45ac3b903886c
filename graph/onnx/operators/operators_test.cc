// The expected values are those that ONNX Runtime gives. tests/onnx/operators.py has many more
// cases.

#include "tenon/graph/onnx/operators/operators.h"

#include <string>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "gtest/gtest.h"
#include "tenon/graph/onnx/operator.h"
#include "tenon/support/files.h"
#include "tenon/tests/backends.h"
#include "tenon/tests/models.h"
#include "tenon/tests/support.h"

namespace tenon::graph {
namespace {

class OperatorsTest : public testing::Test {
 protected:
  void Expect(std::string_view text, const Results& results) {
    ExpectResults(backends_, text, results);
  }

  Backends backends_;
};

TEST_F(OperatorsTest, Elementwise) {
  Expect(
      R"(
    g (float[2, 3] x = {1, -2, 3, -4, 5, 0.5}, float[3] b = {2, 4, -1})
      => (float[2, 3] y, float[2, 3] z, float[2, 3] w) {
      s = Add(x, b)
      y = Div(s, b)
      c = Greater(x, b)
      z = Where(c, x, b)
      w = Mean(x, b, b)
    })",
      {{1.5, 0.5, -2, -1, 2.25, 0.5}, {2, 4, 3, 2, 5, 0.5}, {1.6667, 2, 0.3333, 0, 4.3333, -0.5}});
  Expect(R"(
    g (int32[4] a = {7, -7, 7, -7}, int32[4] b = {2, 2, -2, -2})
      => (int32[4] q, int32[4] m, int32[4] f) {
      q = Div(a, b)
      m = Mod(a, b)
      f = Mod <fmod = 1> (a, b)
    })",
         {{3, -3, -3, 3}, {1, 1, -1, -1}, {1, -1, 1, -1}});
  Expect(R"(
    g (float[4] x = {-3, -0.5, 0.5, 2.5}, float low = {-1})
      => (float[4] g, float[4] h, float[4] s, float[4] r, float[4] c, float[4] e) {
      g = Gelu <approximate = "tanh"> (x)
      h = HardSwish(x)
      s = Softplus(x)
      r = Round(x)
      c = Clip(x, low)
      e = Elu <alpha = 2.0> (x)
    })",
         {{-0.0036, -0.1543, 0.3457, 2.4849},
          {0, -0.2083, 0.2917, 2.2917},
          {0.0486, 0.4741, 0.9741, 2.5789},
          {-3, 0, 0, 2},
          {-1, -0.5, 0.5, 2.5},
          {-1.9004, -0.7869, 0.5, 2.5}});
  Expect(R"(
    g (int64[3] a = {2, 3, 10}, int64[3] b = {10, 4, 3})
      => (int64[3] p, bool[3] t) {
      p = Pow(a, b)
      t = Cast <to = 9> (a)
    })",
         {{1024, 81, 1000}, {1, 1, 1}});
}

TEST_F(OperatorsTest, Shapes) {
  Expect(R"(
    g (float[2, 3] x = {1, -2, 3, -4, 5, 0.5}, int64[2] shape = {-1, 2})
      => (float[3, 2] r, float[3, 2] t, float[3, 4] c) {
      r = Reshape(x, shape)
      t = Transpose(x)
      c = Concat <axis = -1> (r, t)
    })",
         {{1, -2, 3, -4, 5, 0.5},
          {1, -4, -2, 5, 3, 0.5},
          {1, -2, 1, -4, 3, -4, -2, 5, 5, 0.5, 3, 0.5}});
  Expect(R"(
    g (float[2, 3] x = {1, -2, 3, -4, 5, 0.5}, int64[1] from = {-1}, int64[1] to = {-100},
       int64[1] axis = {1}, int64[1] step = {-2})
      => (float[2, 2] y, float[2, 2] a, float[2, 1] b) {
      y = Slice(x, from, to, axis, step)
      a, b = Split <axis = 1, num_outputs = 2> (x)
    })",
         {{3, 1, 0.5, -4}, {1, -2, -4, 5}, {3, 0.5}});
  Expect(R"(
    g (float[2, 3] x = {1, -2, 3, -4, 5, 0.5}, int64[4] pads = {0, 2, 0, -1})
      => (float[2, 4] c, float[2, 3] w, float[2, 4] e) {
      c = Pad(x, pads)
      w = Trilu <upper = 0> (x)
      e = Pad <mode = "edge"> (x, pads)
    })",
         {{0, 0, 1, -2, 0, 0, -4, 5}, {1, 0, 0, -4, 5, 0}, {1, 1, 1, -2, -4, -4, -4, 5}});
  Expect(R"(
    g (float[1, 4, 1, 2] x = {1, 2, 3, 4, 5, 6, 7, 8})
      => (float[1, 1, 2, 4] y, float[1, 4, 1, 2] z) {
      y = DepthToSpace <blocksize = 2> (x)
      z = SpaceToDepth <blocksize = 2> (y)
    })",
         {{1, 3, 2, 4, 5, 7, 6, 8}, {1, 2, 3, 4, 5, 6, 7, 8}});
}

TEST_F(OperatorsTest, Reductions) {
  Expect(R"(
    g (float[2, 3] x = {1, -2, 3, -4, 5, 0.5}, int64[1] axes = {1})
      => (float[2] s, float[2, 1] l, float[1, 1] n, int64[2, 1] a) {
      s = ReduceMean <keepdims = 0> (x, axes)
      l = ReduceLogSumExp(x, axes)
      n = ReduceL2(x)
      a = ArgMin <axis = 1> (x)
    })",
         {{0.6667, 0.5}, {3.1328, 5.0112}, {7.433}, {1, 0}});
  Expect(R"(
    g (float[2, 3] x = {1, -2, 3, -4, 5, 0.5}, int64 axis = {1})
      => (float[2, 3] c, float[2, 3] p) {
      c = CumSum <exclusive = 1, reverse = 1> (x, axis)
      p = CumSum(x, axis)
    })",
         {{1, 3, 0, 5.5, 0.5, 0}, {1, -1, 2, -4, 1, 1.5}});
  Expect(R"(
    g (float[2, 4] x = {1, 3, 3, 2, 0, -1, 5, 5}, int64[1] k = {3})
      => (float[2, 3] v, int64[2, 3] i) {
      v, i = TopK(x, k)
    })",
         {{3, 3, 2, 5, 5, 0}, {1, 2, 3, 2, 3, 0}});
}

TEST_F(OperatorsTest, SoftmaxMeansWhatItsOpsetSays) {
  Expect(R"(
    <opset_import: ["": 11]>
    g (float[1, 2, 2] x = {1, 2, 3, 4})
      => (float[1, 2, 2] y) {
      y = Softmax <axis = 1> (x)
    })",
         {{0.0321, 0.0871, 0.2369, 0.6439}});
  Expect(R"(
    <opset_import: ["": 13]>
    g (float[1, 2, 2] x = {1, 2, 3, 4})
      => (float[1, 2, 2] y) {
      y = Softmax <axis = 1> (x)
    })",
         {{0.1192, 0.1192, 0.8808, 0.8808}});
}

TEST_F(OperatorsTest, GathersAndScatters) {
  Expect(R"(
    g (float[2, 3] x = {1, -2, 3, -4, 5, 0.5}, int64[2, 2] i = {0, -1, 2, 2})
      => (float[2, 2, 2] g, float[2, 2] e) {
      g = Gather <axis = 1> (x, i)
      e = GatherElements <axis = 1> (x, i)
    })",
         {{1, 3, 3, 3, -4, 0.5, 0.5, 0.5}, {1, 3, 0.5, 0.5}});
  Expect(R"(
    g (float[2, 3] x = {1, -2, 3, -4, 5, 0.5}, int64[2, 2] i = {0, -1, 1, 1},
       float[2, 2] u = {10, 20, 30, 40}, float[2] v = {7, 8})
      => (float[2, 3] s, float[2, 3] n, float[2] g) {
      s = ScatterElements <axis = 1, reduction = "add"> (x, i, u)
      n = ScatterND(x, i, v)
      g = GatherND(x, i)
    })",
         {{11, -2, 23, -4, 75, 0.5}, {1, -2, 7, -4, 8, 0.5}, {3, 5}});
  Expect(R"(
    g (int64[3] i = {0, -1, 5}, int64 depth = {3}, float[2] values = {0.5, 2})
      => (float[3, 3] y) {
      y = OneHot(i, depth, values)
    })",
         {{2, 0.5, 0.5, 0.5, 0.5, 2, 0.5, 0.5, 0.5}});
}

TEST_F(OperatorsTest, Products) {
  Expect(R"(
    g (float[2, 3] x = {1, -2, 3, -4, 5, 0.5}, float[2] c = {1, 2})
      => (float[2, 2] g, float[3] e, float[3] m) {
      g = Gemm <transB = 1, alpha = 0.5, beta = 2.0> (x, x, c)
      e = Einsum <equation = "ij,ij->j"> (x, x)
      m = MatMul(c, x)
    })",
         {{9, -2.25, -4.25, 24.625}, {17, 29, 9.25}, {-7, 8, 4}});
}

TEST_F(OperatorsTest, OnlyASoftmaxWithElementsIsNormalizedAfterAProduct) {
  Expect(R"(
    g (float[1, 2] x = {85, 85}, float[1, 1] r = {1e-37}, float[2, 1] v = {100, 100}, int64[1] n = {0}, int64[1] one = {1})
      => (float[1, 1] y, float[1, 1] z) {
      e = Exp(x)
      p = Mul(e, r)
      w = MatMul(p, v)
      y = Round(w)
      none = Slice(x, n, n, one)
      s = Softmax(none)
      t = Transpose(none)
      z = MatMul(s, t)
    })",
         {{164}, {0}});
}

TEST_F(OperatorsTest, QuantizedOperatorsOfOnnxRuntime) {
  Expect(R"(
    <ir_version: 10, opset_import: ["": 20, "com.microsoft": 1]>
    g (uint8[1, 2] a = {10, 200}, uint8[1, 2] b = {30, 101}, int8[2, 2] w = {1, -2, 3, 4}, int32[2] c = {8, -8},
       float s = {0.5}, float t = {0.25}, uint8 z = {20}, int8 k = {0})
      => (uint8[1, 2] sum, uint8[1, 4] both, float[1, 2] y) {
      sum = com.microsoft.QLinearAdd(a, s, z, b, t, z, s, z)
      both = com.microsoft.QLinearConcat<axis = 1>(s, z, a, s, z, b, t, z)
      y = com.microsoft.QGemm<transB = 1, alpha = 2.0>(a, s, z, w, t, k, c)
    })",
         {{15, 240}, {10, 200, 25, 60}, {-90.5, 170.5}});
}

TEST_F(OperatorsTest, Quantization) {
  Expect(R"(
    g (float[2, 3] x = {1, -2, 3, -4, 5, 0.5}, float s = {0.02}, int8 z = {3})
      => (int8[2, 3] q, float[2, 3] d, uint8[2, 3] u, float t, uint8 k) {
      q = QuantizeLinear(x, s, z)
      d = DequantizeLinear(q, s, z)
      u, t, k = DynamicQuantizeLinear(x)
    })",
         {{53, -97, 127, -128, 127, 28},
          {1, -2, 2.48, -2.62, 2.48, 0.5},
          {141, 56, 198, 0, 255, 127},
          {0.0353},
          {113}});
  Expect(R"(
    g (int8[1, 2] a = {100, -100}, int8[2, 2] b = {-100, 3, 100, 1}, float s = {0.5},
       int8 z = {1})
      => (int32[1, 2] i, int8[1, 2] q) {
      i = MatMulInteger(a, b, z, z)
      q = QLinearMatMul(a, s, z, b, s, z, s, z)
    })",
         {{-19998, 198}, {-128, 100}});
  Expect(R"(
    g (uint8[1, 1, 4] x = {1, 200, 30, 4}, uint8[1, 1, 2] w = {5, 1}, uint8 z = {2})
      => (int32[1, 1, 4] y) {
      y = ConvInteger <pads = [1, 0]> (x, w, z, z)
    })",
         {{1, -201, 566, 82}});
}

TEST_F(OperatorsTest, Convolutions) {
  Expect(R"(
    g (float[1, 1, 3, 3] x = {1, 2, 3, 4, 9, 6, 7, 8, 5},
       float[2, 1, 2, 2] w = {1, 0, 0, -1, 1, 1, 1, 1}, float[2] b = {0.5, -1})
      => (float[1, 2, 2, 2] y, float[1, 1, 4, 3] z) {
      y = Conv <strides = [2, 2], auto_pad = "SAME_UPPER"> (x, w, b)
      z = ConvTranspose <strides = [2, 1]> (y, w)
    })",
         {{-7.5, 3.5, 7.5, 5.5, 15, 8, 14, 4},
          {7.5, 26.5, 8, 15, 30.5, 4.5, 21.5, 23.5, 4, 14, 10.5, -1.5}});
  Expect(R"(
    g (float[1, 2, 5] x = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, float[2, 1, 2] w = {1, 2, -1, 3})
      => (float[1, 2, 4] y) {
      y = Conv <group = 2, dilations = [2], pads = [1, 0]> (x, w)
    })",
         {{4, 7, 10, 13, 21, 18, 20, 22}});
  Expect(R"(
    g (float[1, 1, 2, 2, 2] x = {1, 2, 3, 4, 5, 6, 7, 8},
       float[1, 1, 2, 1, 2] w = {1, 2, 3, -4})
      => (float[1, 1, 1, 2, 1] y) {
      y = Conv(x, w)
    })",
         {{-4, 0}});
}

TEST_F(OperatorsTest, Pools) {
  Expect(R"(
    g (float[1, 1, 3, 3] x = {1, 2, 3, 4, 9, 6, 7, 8, 5})
      => (float[1, 1, 2, 2] m, int64[1, 1, 2, 2] i, float[1, 1, 2, 2] a, float[1, 1, 1, 1] g) {
      m, i = MaxPool <kernel_shape = [2, 2], strides = [2, 2], ceil_mode = 1> (x)
      a = AveragePool <kernel_shape = [2, 2], strides = [2, 2], pads = [1, 1, 0, 0]> (x)
      g = GlobalAveragePool(x)
    })",
         {{9, 6, 8, 5}, {4, 5, 7, 8}, {1, 2.5, 5.5, 7}, {5}});
}

TEST_F(OperatorsTest, Normalizations) {
  Expect(R"(
    g (float[1, 2, 3] x = {1, -2, 3, -4, 5, 0.5}, float[2] s = {2, 3}, float[3] g = {1, 2, 3})
      => (float[1, 2, 3] b, float[1, 2, 3] i, float[1, 2, 3] l, float[1, 2, 3] r,
          float[1, 2, 3] n) {
      b = BatchNormalization(x, s, s, s, s)
      i = InstanceNormalization(x, s, s)
      l = LayerNormalization(x, g, g)
      r = RMSNormalization(x, g)
      n = LpNormalization(x)
    })",
         {{0.5858, -3.6568, 3.4142, -9.1243, 6.4641, -1.3301},
          {2.3244, -0.5955, 4.2711, -0.6742, 6.6742, 3},
          {1.1622, -0.5955, 6.4066, -0.2247, 4.4495, 3},
          {0.4629, -1.8516, 4.1662, -1.0787, 2.6968, 0.4045},
          {0.2673, -0.5345, 0.8018, -0.6228, 0.7785, 0.0778}});
}

TEST_F(OperatorsTest, Sampling) {
  Expect(R"(
    g (float[1, 1, 3, 3] x = {1, 2, 3, 4, 9, 6, 7, 8, 5}, int64[4] sizes = {1, 1, 2, 4})
      => (float[1, 1, 2, 4] n, float[1, 1, 2, 4] l, float[1, 1, 2, 4] c) {
      n = Resize(x, , , sizes)
      l = Resize <mode = "linear", coordinate_transformation_mode = "align_corners"> (x, , , sizes)
      c = Resize <mode = "cubic"> (x, , , sizes)
    })",
         {{1, 2, 2, 3, 7, 8, 8, 5},
          {1, 1.6667, 2.3333, 3, 7, 7.6667, 7, 5},
          {1.4273, 2.8732, 3.8798, 3.7216, 6.2789, 8.0801, 7.5658, 5.1066}});
  Expect(R"(
    g (float[1, 1, 3, 3] x = {1, 2, 3, 4, 9, 6, 7, 8, 5},
       float[1, 1, 3, 2] grid = {0.25, -0.5, 1.25, 0, -1, 1})
      => (float[1, 1, 1, 3] z, float[1, 1, 1, 3] r) {
      z = GridSample(x, grid)
      r = GridSample <mode = "cubic", padding_mode = "reflection"> (x, grid)
    })",
         {{3.75, 0.75, 1.75}, {3.8798, 5.7539, 7.5156}});
}

TEST_F(OperatorsTest, RecurrentCells) {
  Expect(R"(
    g (float[3, 1, 1] x = {1, -2, 0.5}, float[1, 4, 1] w = {0.5, -1, 2, 1})
      => (float[3, 1, 1, 1] y, float[1, 1, 1] h, float[1, 1, 1] c) {
      y, h, c = LSTM <hidden_size = 1> (x, w, w)
    })",
         {{0.1187, -0.2184, -0.0074}, {-0.0074}, {-0.0171}});
  Expect(R"(
    g (float[2, 2, 1] x = {1, -2, 0.5, 3}, float[2, 3, 1] w = {0.5, -1, 2, 1, 0.25, -0.5},
       int32[2] n = {2, 1})
      => (float[2, 2, 2, 1] y, float[2, 2, 1] h) {
      y, h = GRU <hidden_size = 1, direction = "bidirectional"> (x, w, w, , n)
    })",
         {{0.364, -0.7306, -0.1929, 0.6708, 0.5507, 0, -0.0925, 0},
          {0.5507, -0.7306, -0.1929, 0.6708}});
  Expect(R"(
    g (float[2, 1, 1] x = {1, -2}, float[1, 1, 1] w = {0.5}, float[1, 2] b = {1, 0.25})
      => (float[2, 1, 1, 1] y) {
      y = RNN <hidden_size = 1, activations = ["Relu"]> (x, w, w, b)
    })",
         {{1.75, 1.125}});
}

TEST_F(OperatorsTest, Attention) {
  Expect(R"(
    g (float[1, 1, 2, 2] q = {1, 2, -1, 0.5}, float[1, 1, 2, 2] v = {3, 4, 5, 7})
      => (float[1, 1, 2, 2] y, float[1, 1, 2, 2] z) {
      y = Attention <is_causal = 1> (q, q, v)
      z = Attention <scale = 0.25> (q, v, v)
    })",
         {{3, 4, 4.4153, 6.1229}, {4.7616, 6.6424, 3.9376, 5.4064}});
  Expect(R"(
    g (float[1, 1, 2, 2] q = {1, 2, -1, 0.5}, float[2, 2] mask = {0, -3, 1, 0})
      => (float[1, 1, 2, 2] y) {
      y = Attention <softcap = 0.5> (q, q, q, mask)
    })",
         {{0.9414, 1.956, 0.2582, 1.4436}});
  Expect(R"(
    g (float[1, 1, 1, 6] x = {1, 2, 3, 4, 5, 6}, float[2, 2] c = {0, 0, 0.6, 0},
       float[2, 2] s = {0, 0, 0.8, 1}, int64[1, 1] at = {1})
      => (float[1, 1, 1, 6] y, float[1, 1, 1, 6] z) {
      y = RotaryEmbedding <rotary_embedding_dim = 4> (x, c, s, at)
      z = RotaryEmbedding <rotary_embedding_dim = 4, interleaved = 1> (x, c, s, at)
    })",
         {{-1.8, -4, 2.6, 2, 5, 6}, {-1, 2, -4, 3, 5, 6}});
}

TEST_F(OperatorsTest, Signals) {
  Expect(R"(
    g (float[1, 5, 1] x = {1, 2, 0, -1, 3}, int64 step = {2}, float[3] window = {0.5, 1, 2})
      => (float[1, 5, 2] f, float[1, 5, 2] b, float[1, 2, 2, 2] s) {
      f = DFT(x)
      b = DFT <inverse = 1> (f)
      s = STFT(x, step, window)
    })",
         {{5, 0, 3.3541, 0.3633, -3.3541, 1.5388, -3.3541, -1.5388, 3.3541, -0.3633},
          {1, 0, 2, 0, 0, 0, -1, 0, 3, 0},
          {2.5, 0, -0.5, -1.7321, 5, 0, -2.5, 6.0622}});
}

TEST_F(OperatorsTest, ControlFlow) {
  Expect(R"(
    g (float[2] x = {1, -2})
      => (float[2] y) {
      s = ReduceSum <keepdims = 0> (x)
      zero = Constant <value_float = 0.0> ()
      c = Less(s, zero)
      y = If (c) <then_branch = t () => (float[2] a) { a = Neg(x) },
                  else_branch = e () => (float[2] b) { b = Identity(x) }>
    })",
         {{-1, 2}});
  Expect(R"(
    g (int64 n = {3}, float[2] x = {1, -2})
      => (float[2] y, float[3, 2] all) {
      y, all = Loop (n, , x) <body = b (int64 i, bool c, float[2] v) => (bool d, float[2] w, float[2] u) {
        d = Identity(c)
        w = Add(v, x)
        u = Mul(w, w)
      }>
    })",
         {{4, -8}, {4, 16, 9, 36, 16, 64}});
  Expect(R"(
    g (float[2, 3] x = {1, -2, 3, -4, 5, 0.5}, float[2] start = {10, 20})
      => (float[2] y, float[3, 2] all) {
      y, all = Scan (start, x) <num_scan_inputs = 1, scan_input_axes = [1],
          body = b (float[2] s, float[2] v) => (float[2] t, float[2] u) {
        t = Add(s, v)
        u = Neg(t)
      }>
    })",
         {{12, 21.5}, {-11, -16, -9, -21, -12, -21.5}});
}

TEST(OperatorListTest, TheManualHasEachOne) {
  const std::string manual = Must(ReadFile("docs/models.md", SIZE_MAX));
  for (const Definition& definition : AllDefinitions()) {
    const std::string_view name = absl::StripPrefix(definition.op, "com.microsoft.");
    EXPECT_TRUE(absl::StrContains(manual, absl::StrCat("`", name, "`"))) << definition.op;
  }
}

}  // namespace
}  // namespace tenon::graph
