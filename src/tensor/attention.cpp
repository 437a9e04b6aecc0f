// The choice of a kernel follows sdp_utils.cpp. What the fused kernels allocate was measured.
#include "tensor/attention.hpp"

#include "tensor/operations.hpp"

namespace vramplan::tensor {
namespace {

using enum AttentionKernel;

bool is_grouped(const AttentionCall& call) { return call.key.size(1) < call.query.size(1); }

bool can_run(AttentionKernel kernel, const AttentionCall& call) {
  const Gpu& gpu = call.query.torch->gpu();
  const Count width = call.query.size(-1);
  const bool is_16_bit_on_ampere = size_of(call.query.dtype) == 2 && gpu.capability >= 80;
  if (kernel == cudnn) {
    return is_16_bit_on_ampere && width % 8 == 0 && width <= (gpu.capability == 90 ? 256 : 128) && call.key.size(2) > 1;
  }
  if (kernel == flash) {
    const bool has_little_shared_memory = (gpu.capability >= 86 && gpu.capability <= 89) || gpu.capability / 10 == 12;
    const bool is_too_wide =
        call.query.requires_grad() && has_little_shared_memory && width > 192 && (width <= 224 || call.has_dropout);
    // PyTorch's builds for Windows leave flash attention out.
    return is_16_bit_on_ampere && !gpu.on_windows && !call.mask && width <= 256 && !is_too_wide;
  }
  const bool has_type = call.query.dtype != Dtype::bf16 || gpu.capability >= 80;
  return kernel == math || (!is_grouped(call) && has_type && width % (16 / size_of(call.query.dtype)) == 0);
}

AttentionKernel choose(const AttentionCall& call) {
  if (call.preferred && can_run(*call.preferred, call)) return *call.preferred;
  const int major = call.query.torch->gpu().capability / 10;
  if (!call.preferred && (major == 9 || major == 10) && can_run(cudnn, call)) return cudnn;
  if (can_run(flash, call)) return flash;
  return can_run(efficient, call) ? efficient : math;
}

// The layout in which a projection leaves its heads.
Tensor tokens_first(const Tensor& like) {
  const Layout layout = Layout::contiguous(like.layout.transposed(1, 2).sizes).transposed(1, 2);
  return like.torch->empty(layout, like.dtype);
}

Tensor result_like(const Tensor& like, AttentionKernel kernel) {
  return kernel == efficient ? tokens_first(like) : like.torch->empty_like(like);
}

struct Tile {
  Count rows = 64;
  Count columns = 64;
};

// Of the efficient kernel's backward pass: the largest that the card's shared memory holds, as PyTorch 2.11 chooses it.
Tile efficient_tile(const Tensor& query) {
  const Count width = query.size(3);
  const int capability = query.torch->gpu().capability;
  const bool has_much_shared = capability == 80 || capability == 87 || (capability >= 90 && capability < 120);
  if (width <= 64 || capability < 70) return {};
  if (query.dtype == Dtype::f32) return {.rows = has_much_shared ? 128 : 64};
  if (has_much_shared && width <= 128) return {.rows = 128, .columns = 128};
  return {.rows = capability > 80 && width > 96 && width <= 128 ? 64 : 128};
}

// Each tile of the queries' gradients is f32, with a lock. A 16-bit head that is wider than a tile's rows also sums
// those of its keys and values in memory, once for each block that shares the keys (kernel_backward.h).
Bytes efficient_workspace(const Tensor& query, const Tensor& key) {
  constexpr Bytes kLock = 16;
  constexpr Count kMostBlocks = 200;
  const auto [rows, columns] = efficient_tile(query);
  const Count heads = query.size(0) * query.size(1);
  const Count width = query.size(3);
  const Bytes of_queries =
      Sides{heads, ceil_div(query.size(2), rows), ceil_div(width, columns), 4 * rows * columns + kLock}.product();
  if (query.dtype == Dtype::f32 || width <= rows) return of_queries;
  const Count splits = std::max<Count>(std::min(kMostBlocks / heads, ceil_div(key.size(2), columns)), 1);
  return of_queries + Sides{8, heads, splits, columns, round_up(width, rows)}.product();
}

// For the f32 gradients of the queries, in whole tiles.
Bytes backward_workspace(const Tensor& query, const Tensor& key, AttentionKernel kernel) {
  if (kernel == efficient) return efficient_workspace(query, key);
  const Count tokens = round_up(query.size(2), kernel == flash ? 128 : 1);
  const Count width = round_up(query.size(3), kernel == flash ? 32 : 1);
  return Sides{4, query.size(0), query.size(1), tokens, width + 1}.product() + (kernel == cudnn ? 256 : 0);
}

void fused_backward(Backward& step, AttentionKernel kernel) {
  const Tensor& query = step.saved(0);
  Torch& torch = *query.torch;
  if (kernel == cudnn) torch.use_cudnn();
  const bool is_grouped = step.saved(1).size(1) < query.size(1);
  std::array<Tensor, 3> gradients;
  for (std::size_t input = 0; input < gradients.size(); ++input) {
    gradients.at(input) = result_like(step.saved(input), kernel);
    step.give(input, [&] { return gradients.at(input); });
  }
  if (query.dtype == Dtype::f32) torch.empty_like(query);
  // For grouped heads, the gradients of the keys and values are held for each head before they are summed.
  const Bytes unsummed = is_grouped && kernel == cudnn ? 2 * query.bytes() : 0;
  const Sides rows{query.size(0), query.size(1), query.size(2)};
  const Tensor row_sums = kernel == efficient ? torch.empty(rows, Dtype::f32) : Tensor{};
  const Tensor workspace = torch.scratch(backward_workspace(query, step.saved(1), kernel) + unsummed);
  if (!is_grouped || kernel != flash) return;
  const Tensor for_keys = torch.empty_like(query);
  const Tensor for_values = torch.empty_like(query);
}

// With too few rows to fill the card, flash attention shares each among several blocks: the fewest that come near the
// best use of the last wave (flash_api.cpp).
Count flash_splits(const AttentionCall& call) {
  const Count width = call.query.size(3);
  const Count heads = call.query.size(2) == 1 ? call.key.size(1) : call.query.size(1);
  const Count row_blocks = call.query.size(0) * heads * ceil_div(call.query.size(2), 64);
  const Count key_blocks = ceil_div(call.key.size(2), width <= 64 ? 256 : width <= 128 ? 128 : 64);
  const Count wave = 2 * call.query.torch->gpu().multiprocessors;
  if (call.has_dropout || 5 * row_blocks >= 4 * wave) return 1;
  std::map<Count, double> use_by_splits;
  double best = 0;
  for (Count splits = 1; splits <= std::min({Count{128}, wave, key_blocks}); ++splits) {
    if (splits > 1 && ceil_div(key_blocks, splits) == ceil_div(key_blocks, splits - 1)) continue;
    const Count blocks = row_blocks * splits;
    use_by_splits[splits] = static_cast<double>(blocks) / static_cast<double>(round_up(blocks, wave));
    best = std::max(best, use_by_splits[splits]);
  }
  return std::ranges::find_if(use_by_splits, [&](const auto& one) { return one.second >= 0.85 * best; })->first;
}

// The f32 copies of the result that a kernel sums in, where its registers do not do.
void sum_in_memory(const AttentionCall& call, AttentionKernel kernel) {
  const Count splits = kernel == flash ? flash_splits(call) : 1;
  const bool is_too_wide = kernel == efficient && call.query.size(3) > 128 && call.query.dtype != Dtype::f32;
  if (splits > 1 || is_too_wide) call.query.torch->empty(Sides{splits, call.query.elements()}, Dtype::f32);
}

Tensor fused(const AttentionCall& call, AttentionKernel kernel) {
  Torch& torch = *call.query.torch;
  if (kernel == cudnn) torch.use_cudnn();
  Tensor bias = call.mask ? torch.empty(call.mask.sizes(), call.query.dtype) : Tensor{};
  Tensor aligned = bias;
  if (bias && kernel == efficient && bias.size(-1) % 8 != 0) {
    aligned = torch.empty(bias.sizes().with(-1, round_up(bias.size(-1), 8)), bias.dtype);
    bias = {};
  }
  const bool is_recorded = torch.tape.record({&call.query, &call.key, &call.value},
                                             [kernel](Backward& step) { fused_backward(step, kernel); });
  if (is_recorded) {
    for (const Tensor* input : {&call.query, &call.key, &call.value}) torch.tape.save(*input);
    torch.tape.save(aligned);
  }
  Tensor output = result_like(call.query, kernel);
  sum_in_memory(call, kernel);
  if (!is_recorded && kernel != flash) return output;
  const Count rows = round_up(call.query.size(2), kernel == efficient ? 32 : 1);
  const Tensor log_sum_exp = torch.empty(Sides{call.query.size(0), call.query.size(1), rows}, Dtype::f32);
  if (!is_recorded) return output;
  torch.tape.add_output(output);
  torch.tape.save(log_sum_exp);
  torch.tape.save(output);
  return output;
}

// The fallback, in f32. It holds every pair of tokens' score.
Tensor by_math(const AttentionCall& call) {
  Torch& torch = *call.query.torch;
  const Count heads = call.query.size(1);
  Tensor bias = call.mask ? torch.empty(call.mask.sizes(), call.query.dtype) : Tensor{};
  const Tensor query = to(call.query, Dtype::f32);
  const Tensor key = to(call.key, Dtype::f32);
  const Tensor value = to(call.value, Dtype::f32);
  const Tensor scaled_query = scale(query);
  if (!bias && query.size(2) > 1) {
    Tensor triangle = torch.empty(Sides{query.size(2), key.size(2)}, Dtype::u8);
    triangle = torch.empty_like(triangle);
    bias = torch.empty(triangle.sizes(), Dtype::f32);
  }
  const Tensor keys = repeat_heads(key, heads);
  const Tensor values = repeat_heads(value, heads);
  Tensor weights = matmul(scaled_query, scale(transpose(keys, 2, 3)));
  {
    const Tensor scores = weights;
    weights = softmax(scores, Dtype::f32);
    torch.empty(scores.sizes(), Dtype::u8);  // which rows are wholly masked
  }
  if (call.has_dropout) weights = dropout(weights);
  const Tensor returned_weights = torch.cast(weights, call.query.dtype);
  return to(matmul(weights, values), call.query.dtype);
}

}  // namespace

Tensor repeat_heads(const Tensor& input, Count heads) {
  if (input.size(1) == heads) return input;
  const Sides apart{input.size(0), input.size(1), 1, input.size(2), input.size(3)};
  return reshape(expand(reshape(input, apart), apart.with(2, heads / input.size(1))), input.sizes().with(1, heads));
}

Tensor attention(const AttentionCall& given) {
  Torch& torch = *given.query.torch;
  AttentionCall call = given;
  for (Tensor* input : {&call.value, &call.key, &call.query}) *input = torch.lowered(*input);
  const With outside(torch.autocast, std::nullopt);
  const AttentionKernel kernel = choose(call);
  return kernel == math ? by_math(call) : fused(call, kernel);
}

}  // namespace vramplan::tensor
