// The order of work follows torch/csrc/autograd's engine.cpp, input_buffer.cpp and accumulate_grad.h.
#include "tensor/tape.hpp"

#include <utility>

#include "tensor/torch.hpp"

namespace vramplan::tensor {

Slot Tape::add_slot(const Tensor& tensor, const Label* label) {
  slots_.push_back({.sizes = tensor.sizes(), .dtype = tensor.dtype, .label = label});
  return static_cast<Slot>(slots_.size() - 1);
}

Tensor Tape::use(Parameter& parameter) {
  Tensor weight = parameter.value;
  weight.is_trained_weight = parameter.trains;
  if (!enabled || !parameter.trains) return weight;
  if (parameter.slot == Slot::none) {
    parameter.slot = add_slot(weight, parameter.gradient_label);
    at(parameter.slot).parameter = &parameter;
  }
  weight.slot = parameter.slot;
  return weight;
}

void Tape::require_grad(Tensor& tensor) {
  if (!enabled || tensor.requires_grad()) return;
  tensor.slot = add_slot(tensor, memory_.label);
  saved_.push_back(tensor);  // its AccumulateGrad node holds it
}

bool Tape::record(std::initializer_list<const Tensor*> inputs, Derivative derivative) {
  if (!enabled || std::ranges::none_of(inputs, &Tensor::requires_grad)) return false;
  if (to_refill_) return true;
  Node& node = nodes_.emplace_back();
  node.derivative = std::move(derivative);
  node.inputs.fill(Slot::none);
  std::ranges::transform(inputs, node.inputs.begin(), &Tensor::slot);
  node.outputs = {slots_.size(), slots_.size()};
  node.saved = {saved_.size(), saved_.size()};
  node.label = memory_.label;
  node.checkpoint = first_run_;
  for (const Slot input : node.inputs) {
    if (input != Slot::none) ++at(input).terms_to_come;
  }
  return true;
}

void Tape::save(const Tensor& tensor) {
  if (!to_refill_) {
    saved_.push_back(first_run_ == nullptr ? tensor : Tensor{});
    nodes_.back().saved.end = saved_.size();
  } else if (to_refill_->first < to_refill_->end) {
    saved_[to_refill_->first++] = tensor;
    // PyTorch raises an exception here, to stop as soon as it has everything.
    memory_.muted = to_refill_->first == to_refill_->end;
  }
}

void Tape::add_output(Tensor& output) {
  output.slot = to_refill_ ? Slot{0} : add_slot(output, memory_.label);
  if (!to_refill_) nodes_.back().outputs.end = slots_.size();
}

void Tape::keep_gradient_label(const Tensor& input, const Tensor& output) {
  if (!to_refill_ && output.requires_grad()) at(output.slot).label = at(input.slot).label;
}

Tensor Tape::checkpoint(std::function<Tensor()> work) {
  if (!enabled) return work();
  Checkpoint& checkpoint = checkpoints_.emplace_back(Checkpoint{std::move(work), {saved_.size(), saved_.size()}});
  const With inside(first_run_, &checkpoint);
  Tensor result = checkpoint.work();
  checkpoint.saved.end = saved_.size();
  if (checkpoint.saved.first == checkpoint.saved.end) checkpoint.work = nullptr;
  return result;
}

void Tape::run_again(Checkpoint& checkpoint) {
  checkpoint.has_run_again = true;
  const With recording(enabled, true);
  const With refilling(to_refill_, checkpoint.saved);
  const With muted(memory_.muted, false);
  checkpoint.work();
}

void Tape::drop_saved(const Node& node) {
  for (std::size_t at = node.saved.first; at < node.saved.end; ++at) saved_[at] = {};
}

void Tape::run(Node& node) {
  const With label(memory_.label, node.label);
  Checkpoint* const checkpoint = node.saved.first < node.saved.end ? node.checkpoint : nullptr;
  bool is_reached = false;
  for (std::size_t at = node.outputs.first; at < node.outputs.end; ++at) is_reached |= bool{slots_[at].gradient};

  Backward step(*this, node);
  if (is_reached) {
    if (checkpoint != nullptr && !checkpoint->has_run_again) run_again(*checkpoint);
    node.derivative(step);
  }
  if (checkpoint != nullptr) drop_saved(node);  // a checkpoint hands each tensor over, and keeps no reference
  for (std::size_t input = 0; input < kMostInputs; ++input) {
    Tensor& result = step.results.at(input);
    if (!result) continue;
    step.give(input, [&] { return result.torch->sum_to(result, step.sizes_of(input)); });
    step.give(input, [&] { return result.torch->cast(result, step.dtype_of(input)); });
  }
  for (std::size_t at = node.outputs.first; at < node.outputs.end; ++at) slots_[at].gradient = {};
  drop_saved(node);
  node.derivative = nullptr;
  if (checkpoint != nullptr && node.saved.first == checkpoint->saved.first) checkpoint->work = nullptr;

  for (std::size_t input = 0; input < kMostInputs; ++input) {
    if (step.wants(input)) add_term(node.inputs.at(input), std::move(step.results.at(input)));
  }
  for (const Slot input : node.inputs) {
    if (input != Slot::none && at(input).terms_to_come == 0) give_to_parameter(at(input));
  }
}

void Tape::add_term(Slot slot, Tensor term) {
  Gathered& gathered = at(slot);
  --gathered.terms_to_come;
  if (!term) return;
  Tensor& sum = gathered.gradient;
  if (!sum) {
    sum = std::move(term);
  } else if (sum.is_view || sum.storage.is_shared() || !sum.layout.is_dense()) {
    const With label(memory_.label, gathered.label);
    sum = sum.torch->empty_like(sum);
  }
}

void Tape::give_to_parameter(Gathered& gathered) {
  if (gathered.parameter == nullptr || !gathered.gradient) return;
  Parameter& parameter = *gathered.parameter;
  // The first gradient is taken as it is, and later ones are added in place.
  if (!parameter.gradient) parameter.gradient = gathered.gradient;
  gathered.gradient = {};
  if (parameter.after_gradient) parameter.after_gradient();
}

void Tape::backward(const Tensor& loss) {
  const With recording(enabled, false);
  if (loss.requires_grad()) at(loss.slot).gradient = loss.torch->empty_like(loss);
  for (; !nodes_.empty(); nodes_.pop_back()) run(nodes_.back());
  for (const Gathered& gathered : slots_) {
    if (gathered.parameter != nullptr) gathered.parameter->slot = Slot::none;
  }
  slots_.clear();
  saved_.clear();
  checkpoints_.clear();
}

}  // namespace vramplan::tensor
