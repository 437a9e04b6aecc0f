// Autograd: what each operation keeps for backward, and when backward lets it go.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "tensor/tensor.hpp"

namespace vramplan::tensor {

class Backward;
using Derivative = std::function<void(Backward&)>;
inline constexpr std::size_t kMostInputs = 3;

// PyTorch runs the ready node that was made last, which on one thread is the reverse of the order of making.
class Tape {
 public:
  explicit Tape(Memory& memory) : memory_(memory) {}

  bool enabled = true;  // false inside torch.no_grad()

  // The weight, as an input of operations.
  Tensor use(Parameter& parameter);
  // tensor.requires_grad_(). Its gradient is kept until backward ends.
  void require_grad(Tensor& tensor);

  // Starts a node, if any input needs a gradient. Only then may `save` and `add_output` follow.
  bool record(std::initializer_list<const Tensor*> inputs, Derivative derivative);
  void save(const Tensor& tensor);
  void add_output(Tensor& output);
  // The latest node only casts or views its input, so its gradient goes by the same name.
  void keep_gradient_label(const Tensor& input, const Tensor& output);

  // torch.utils.checkpoint, non-reentrant. `work` saves nothing, and is run again when backward first needs something.
  Tensor checkpoint(std::function<Tensor()> work);

  // Runs every node, and leaves the tape empty.
  void backward(const Tensor& loss);

 private:
  friend class Backward;

  struct Gathered {
    Sides sizes;
    Dtype dtype = Dtype::f32;
    const Label* label = nullptr;
    Parameter* parameter = nullptr;
    int terms_to_come = 0;
    Tensor gradient;
  };
  struct Range {
    std::size_t first = 0;
    std::size_t end = 0;
  };
  struct Checkpoint {
    std::function<Tensor()> work;
    Range saved;
    bool has_run_again = false;
  };
  struct Node {
    Derivative derivative;
    std::array<Slot, kMostInputs> inputs{};
    Range outputs;
    Range saved;
    const Label* label = nullptr;
    Checkpoint* checkpoint = nullptr;
  };

  Gathered& at(Slot slot) { return slots_[static_cast<std::size_t>(slot)]; }
  Slot add_slot(const Tensor& tensor, const Label* label);
  void run_again(Checkpoint& checkpoint);
  void run(Node& node);
  void drop_saved(const Node& node);
  void add_term(Slot slot, Tensor term);
  void give_to_parameter(Gathered& gathered);

  Memory& memory_;
  std::vector<Node> nodes_;
  std::vector<Gathered> slots_;
  std::vector<Tensor> saved_;
  std::deque<Checkpoint> checkpoints_;
  Checkpoint* first_run_ = nullptr;  // that which is in its first run
  std::optional<Range> to_refill_;   // during a second run, what is still to be saved
};

// What a derivative is given, and where it puts its results.
class Backward {
 public:
  Backward(Tape& tape, const Tape::Node& node) : tape_(tape), node_(node) {}

  [[nodiscard]] const Tensor& gradient(std::size_t output = 0) const {
    return tape_.slots_[node_.outputs.first + output].gradient;
  }
  [[nodiscard]] const Tensor& saved(std::size_t at) const { return tape_.saved_[node_.saved.first + at]; }
  [[nodiscard]] bool wants(std::size_t input) const { return node_.inputs.at(input) != Slot::none; }
  // Of an input that is wanted.
  [[nodiscard]] const Sides& sizes_of(std::size_t input) const { return tape_.at(node_.inputs.at(input)).sizes; }
  [[nodiscard]] Dtype dtype_of(std::size_t input) const { return tape_.at(node_.inputs.at(input)).dtype; }

  // Calls `make` for the input's gradient, if that is wanted.
  template <typename Make>
  void give(std::size_t input, Make make) {
    if (!wants(input)) return;
    const With label(tape_.memory_.label, tape_.at(node_.inputs.at(input)).label);
    results.at(input) = make();
  }

  std::array<Tensor, kMostInputs> results;

 private:
  Tape& tape_;
  const Tape::Node& node_;
};

}  // namespace vramplan::tensor
