// A PyTorch tensor with no data. A copy is one more reference, as a Python name is, and the last frees the block.
#pragma once

#include <functional>

#include "tensor/layout.hpp"
#include "tensor/memory.hpp"

namespace vramplan::tensor {

enum class Dtype : std::uint8_t { u8, bf16, f16, i32, f32, i64 };  // u8 stands for bool, int8 and FP8 too

constexpr Bytes size_of(Dtype dtype) {
  if (dtype == Dtype::u8) return 1;
  if (dtype == Dtype::i64) return 8;
  return dtype == Dtype::bf16 || dtype == Dtype::f16 ? 2 : 4;
}

// Where the tape gathers a tensor's gradient.
enum class Slot : std::int32_t { none = -1 };

class Torch;

struct Tensor {
  Torch* torch = nullptr;  // null for Python's None
  StoragePtr storage;
  Layout layout;
  Dtype dtype = Dtype::f32;
  bool is_view = false;
  bool is_trained_weight = false;  // autocast keeps its cast of such a tensor
  Slot slot = Slot::none;

  explicit operator bool() const { return torch != nullptr; }
  [[nodiscard]] const Sides& sizes() const { return layout.sizes; }
  [[nodiscard]] Count size(int dim) const { return layout.sizes[dim]; }
  [[nodiscard]] Count elements() const { return layout.sizes.product(); }
  [[nodiscard]] Bytes bytes() const { return checked_multiply(elements(), size_of(dtype)); }
  [[nodiscard]] bool requires_grad() const { return slot != Slot::none; }

  // The same block in another layout, with no history.
  [[nodiscard]] Tensor view(const Layout& other) const { return {torch, storage, other, dtype, true}; }
};

struct Parameter {
  Tensor value;
  bool trains = false;
  Tensor gradient;
  const Label* gradient_label = nullptr;
  std::function<void()> after_gradient;  // called once backward has added to `gradient`
  Slot slot = Slot::none;                // on the present tape
};

}  // namespace vramplan::tensor
