#ifndef TENON_TE_OPS_RECURRENT_H_
#define TENON_TE_OPS_RECURRENT_H_

#include <functional>
#include <optional>
#include <string>

#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {

// Recurrent layers, in one direction. `x` is [steps, batch, inputs]. A layer with g gates of h
// units has `weights` [g * h, inputs], `recurrence` [g * h, h], and biases [g * h]. States are
// [batch, h].
struct RecurrentLayer {
  using Activation = std::function<Value(const Value&)>;

  Tensor weights;
  Tensor recurrence;
  std::optional<Tensor> input_bias;
  std::optional<Tensor> recurrence_bias;
  std::optional<Tensor> first_hidden;  // Zeros if it is left out, like `first_cell`.
  std::optional<Tensor> lengths;       // [batch]: how many steps each sequence has.
  bool is_reversed = false;
  // For the gates, for the candidate state, and for an LSTM's output.
  Activation gate = te::Sigmoid;
  Activation candidate = te::Tanh;
  Activation output = te::Tanh;

  bool resets_after_product = false;  // For a GRU.
  // For an LSTM.
  std::optional<Tensor> first_cell;
  std::optional<Tensor> peepholes;  // [3 * h], for the input, output and forget gates.
  bool forgets_what_enters = false;
};

struct RecurrentResult {
  Tensor all;  // [steps, batch, h], with zeros past a sequence's end.
  Tensor last_hidden;
  Tensor last_cell;  // Of an LSTM.
};

// It has only a candidate.
RecurrentResult Rnn(const Tensor& x, const RecurrentLayer& layer, const std::string& name = "rnn");
// Its gates are: update, reset, candidate.
RecurrentResult Gru(const Tensor& x, const RecurrentLayer& layer, const std::string& name = "gru");
// Its gates are: input, output, forget, candidate.
RecurrentResult Lstm(const Tensor& x, const RecurrentLayer& layer,
                     const std::string& name = "lstm");

}  // namespace tenon::te::ops

#endif  // TENON_TE_OPS_RECURRENT_H_
