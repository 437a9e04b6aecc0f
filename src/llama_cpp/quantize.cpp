// The mixtures are those of llama-quant.cpp, with no importance matrix.
#include "llama_cpp/quantize.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace vramplan::llama_cpp {
namespace {

using transformers::Architecture;
using weights::Gguf;

// Which layers get the better type.
enum class Favoured { all, first_eighth, spread };

struct Mixture {
  std::string_view name;
  std::string_view usual;
  std::string_view values = {};  // each of these three is the usual type unless it is given
  std::string_view down = {};
  std::string_view attention_output = {};
  Favoured favoured = Favoured::all;
};

constexpr std::array<Mixture, 21> kMixtures{{
    {"f32", "f32"},
    {"f16", "f16"},
    {"bf16", "bf16"},
    {"q8_0", "q8_0"},
    {"q6_k", "q6_k"},
    {"q5_k_m", "q5_k", "q6_k", "q6_k", {}, Favoured::spread},
    {"q5_k_s", "q5_k"},
    {"q5_1", "q5_1"},
    {"q5_0", "q5_0"},
    {"q4_k_m", "q4_k", "q6_k", "q6_k", {}, Favoured::spread},
    {"q4_k_s", "q4_k", "q5_k", "q5_k", {}, Favoured::first_eighth},
    {"q4_1", "q4_1"},
    {"q4_0", "q4_0"},
    {"iq4_nl", "iq4_nl", "q5_k", "q5_k", {}, Favoured::first_eighth},
    {"iq4_xs", "iq4_xs", "q5_k", "q5_k", {}, Favoured::first_eighth},
    {"q3_k_l", "q3_k", "q5_k", "q5_k", "q5_k"},
    {"q3_k_m", "q3_k", "q4_k", "q4_k", "q4_k"},
    {"q3_k_s", "q3_k"},
    {"iq3_m", "iq3_s", "q4_k", "q4_k", "q4_k", Favoured::first_eighth},
    {"iq3_s", "iq3_s", "q4_k"},
    {"q2_k", "q2_k", "q4_k", "q3_k", "q3_k"},
}};

const Mixture& mixture_named(std::string_view name) {
  const auto found = std::ranges::find(kMixtures, to_lower(name), &Mixture::name);
  if (found != kMixtures.end()) return *found;
  Names known;
  for (const Mixture& one : kMixtures) known.emplace_back(one.name);
  throw InputError(fmt::format("the mixture '{}' is not described", name),
                   "give the GGUF itself, or one of: " + join(known, ", "));
}

// Where a row is not made of whole blocks of 256.
std::string_view with_small_blocks(std::string_view type) {
  if (type == "q6_k") return "q8_0";
  if (type == "q5_k") return "q5_1";
  return type == "q4_k" ? "q5_0" : "q4_0";
}

class Converter {
 public:
  Converter(const Architecture& shape, const Mixture& mixture) : shape_(shape), mixture_(mixture) {}

  std::vector<weights::GgufTensor> tensors() {
    const bool is_coarse = weights::ggml_type(mixture_.usual).is_quantized() && mixture_.usual != "q8_0";
    const std::string_view head = is_coarse ? "q6_k" : mixture_.usual;
    add("token_embd.weight", shape_.is_tied ? head : mixture_.usual, {shape_.hidden, shape_.vocabulary, 1});
    add_vector("output_norm.weight", shape_.hidden);
    if (!shape_.is_tied) add("output.weight", head, {shape_.hidden, shape_.vocabulary, 1});
    for (layer_ = 0; layer_ < shape_.layers; ++layer_) {
      prefix_ = fmt::format("blk.{}.", layer_);
      add_attention();
      add_mlp();
      for (const char* name : {"attn_norm.weight", "ffn_norm.weight"}) add_vector(name, shape_.hidden);
      for (const char* name : {"post_attention_norm.weight", "post_ffw_norm.weight"}) {
        if (shape_.norms_outputs) add_vector(name, shape_.hidden);
      }
    }
    return std::move(tensors_);
  }

 private:
  void add(const std::string& name, std::string_view type, const std::array<Count, 3>& sizes) {
    const weights::GgmlType* chosen = &weights::ggml_type(type);
    if (sizes[0] % chosen->block_elements != 0)
      chosen = &weights::ggml_type(sizes[0] % 32 == 0 ? with_small_blocks(type) : "f16");
    tensors_.push_back({prefix_ + name, chosen, sizes});
  }
  void add_vector(const std::string& name, Count length) { add(name, "f32", {length, 1, 1}); }

  [[nodiscard]] std::string_view better(std::string_view type, bool is_favoured = true) const {
    return is_favoured && !type.empty() ? type : mixture_.usual;
  }
  [[nodiscard]] bool is_favoured() const {
    const Count eighth = shape_.layers / 8;
    if (mixture_.favoured == Favoured::all || layer_ < eighth) return true;
    return mixture_.favoured == Favoured::spread && (layer_ >= 7 * shape_.layers / 8 || (layer_ - eighth) % 3 == 2);
  }

  void add_attention() {
    const Count queries = shape_.heads * shape_.head_dim;
    const Count keys = shape_.key_heads * shape_.head_dim;
    const std::string_view values = better(mixture_.values, is_favoured() || mixture_.name.starts_with("iq"));
    const bool is_mixtral = shape_.experts.count == 8 && weights::ggml_type(mixture_.usual).is_quantized();
    if (shape_.projections == transformers::Projections::separate) {
      add("attn_q.weight", mixture_.usual, {shape_.hidden, queries, 1});
      add("attn_k.weight", is_mixtral ? "q8_0" : mixture_.usual, {shape_.hidden, keys, 1});
      add("attn_v.weight", is_mixtral ? "q8_0" : values, {shape_.hidden, keys, 1});
    } else {
      add("attn_qkv.weight", values, {shape_.hidden, queries + 2 * keys, 1});
    }
    add("attn_output.weight", better(mixture_.attention_output), {queries, shape_.hidden, 1});
    for (const char* name : {"attn_q_norm.weight", "attn_k_norm.weight"}) {
      if (shape_.norms_heads) add_vector(name, shape_.head_dim);
    }
  }

  void add_mlp() {
    const bool has_experts = shape_.experts.in_layer.at(static_cast<std::size_t>(layer_));
    const std::string ending = has_experts ? "_exps.weight" : ".weight";
    const Count width = has_experts ? shape_.experts.width : shape_.intermediate;
    const Count count = has_experts ? shape_.experts.count : 1;
    if (has_experts) add("ffn_gate_inp.weight", "f32", {shape_.hidden, count, 1});
    if (shape_.mlp == transformers::MlpKind::gated)
      add("ffn_gate" + ending, mixture_.usual, {shape_.hidden, width, count});
    add("ffn_up" + ending, mixture_.usual,
        {shape_.hidden, shape_.mlp == transformers::MlpKind::fused ? 2 * width : width, count});
    add("ffn_down" + ending, better(mixture_.down, is_favoured()), {width, shape_.hidden, count});
  }

  const Architecture& shape_;
  const Mixture& mixture_;
  std::vector<weights::GgufTensor> tensors_;
  std::string prefix_;
  Count layer_ = 0;
};

}  // namespace

Gguf quantized_header(const Architecture& shape, std::string_view model_type, std::string_view mixture) {
  static const std::map<std::string_view, std::string_view> renamed{
      {"mistral", "llama"}, {"mixtral", "llama"}, {"qwen3_moe", "qwen3moe"}, {"gemma3_text", "gemma3"}};
  Gguf header;
  header.architecture = renamed.contains(model_type) ? renamed.at(model_type) : model_type;
  header.numbers = {{"block_count", {shape.layers}},
                    {"embedding_length", {shape.hidden}},
                    {"attention.head_count", {shape.heads}},
                    {"attention.head_count_kv", {shape.key_heads}},
                    {"attention.key_length", {shape.head_dim}},
                    {"attention.value_length", {shape.head_dim}},
                    {"attention.sliding_window", {shape.window}},
                    {"expert_used_count", {shape.experts.per_token}}};
  header.tensors = Converter(shape, mixture_named(mixture)).tensors();
  return header;
}

}  // namespace vramplan::llama_cpp
