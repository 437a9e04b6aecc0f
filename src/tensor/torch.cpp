// New tensors, and the memory that PyTorch takes beside them.
#include "tensor/torch.hpp"

#include <bit>
#include <utility>

#include "tensor/operations.hpp"

namespace vramplan::tensor {
namespace {

constexpr Bytes kCublasLtWorkspace = Bytes{1} << 20;  // CublasHandlePool.cpp

Count power_of_two_within(Count value, Count most) {
  return static_cast<Count>(std::bit_floor(static_cast<std::uint64_t>(std::clamp<Count>(value, 1, most))));
}

// When many rows are summed, several blocks share each column, and leave partial sums (setReduceConfig in Reduce.cuh).
Bytes partial_sums(Count rows, Count columns, Count resident_threads) {
  const Count vector = columns % 4 == 0 ? 4 : 2 - columns % 2;
  const Count most_threads = 512 / vector;
  const Count height = power_of_two_within(rows, most_threads / power_of_two_within(columns / vector, 32));
  const Count width = power_of_two_within(columns / vector, most_threads / height);
  const Count rows_per_thread = ceil_div(rows, height);
  const Count grid = ceil_div(columns / vector, width);
  const Count resident_blocks = resident_threads / (width * height);
  if (rows_per_thread < 256 || grid > resident_blocks) return 0;
  const Count blocks = std::max(std::min(ceil_div(resident_blocks, grid), ceil_div(rows_per_thread, 16)),
                                ceil_div(rows_per_thread, 256));
  return blocks == 1 ? 0 : checked_multiply(4 * width * vector * columns, blocks);
}

}  // namespace

Tensor Torch::empty(const Layout& layout, Dtype dtype) {
  const Bytes bytes = checked_multiply(layout.sizes.product(), size_of(dtype));
  return {this, StoragePtr(memory, bytes, Shape{layout.sizes.all(), 8 * size_of(dtype)}), layout, dtype};
}

Tensor Torch::scratch(Bytes bytes) {
  return {this, StoragePtr(memory, bytes, Shape{}), Layout::contiguous({bytes}), Dtype::u8};
}

Tensor Torch::cast(const Tensor& input, Dtype dtype) {
  return input.dtype == dtype ? input : empty(input.layout.packed(), dtype);
}

Tensor Torch::sum_to(const Tensor& input, const Sides& sizes) {
  if (input.sizes() == sizes) return input;
  Tensor sum = empty(sizes, input.dtype);
  const Count columns = sizes.product();
  if (sizes[-1] > 1) scratch(partial_sums(input.elements() / columns, columns, gpu_.resident_threads));
  return sum;
}

void Torch::use_cublas(bool with_bias) {
  if (memory.muted) return;
  const With label(memory.label, workspace_label_);
  Handles& taken = in_backward_ ? backward_thread_ : forward_thread_;
  if (!taken.cublas) taken.cublas = scratch(gpu_.cublas_workspace);
  if (with_bias && !taken.cublas_lt) taken.cublas_lt = scratch(kCublasLtWorkspace);
}

void Torch::use_cudnn() {
  Handles& taken = in_backward_ ? backward_thread_ : forward_thread_;
  if (!std::exchange(taken.has_cudnn, true)) memory.load(Library::cudnn);
}

void Torch::backward(const Tensor& loss) {
  const With thread(in_backward_, true);
  tape.backward(loss);
}

Tensor Torch::checkpoint(std::function<Tensor()> work) {
  return tape.checkpoint([this, dtype = autocast, work = std::move(work)] {
    if (!in_backward_) return work();
    const Autocast again(*this, dtype);
    return work();
  });
}

Tensor Torch::lowered(const Tensor& input) {
  if (!autocast || !input) return input;
  if (!input.is_trained_weight || input.dtype != Dtype::f32) return to(input, *autocast);
  Tensor& kept = cast_weights_[input.storage.get()];
  if (!kept) kept = to(input, *autocast);
  return kept;
}

}  // namespace vramplan::tensor
