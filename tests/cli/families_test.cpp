// hf-train and hf-generate against real runs, and how they take users' files.
#include "core/csv.hpp"
#include "support/testing.hpp"

namespace vramplan::testing {
namespace {

Json hf_result(const std::string& arguments, const Sandbox& box = Sandbox()) {
  const Ran ran = box.run("predict --no-advice --format json " + arguments);
  INFO(ran.err);
  REQUIRE(ran.exit_code < 2);
  return ran.json()["results"][0];
}

Bytes bytes_of_category(const Json& result, const std::string& category) {
  Bytes bytes = 0;
  for (const Json& row : result["gpus"][0]["breakdown"]) {
    if (row["category"] == category) bytes += row["requested_bytes"].get<Bytes>();
  }
  return bytes;
}

Bytes peak_of(const Json& result) { return result["gpus"][0]["peak_bytes"]; }

constexpr std::string_view kSmallQwen =
    R"({"model_type": "qwen3", "hidden_size": 1024, "num_hidden_layers": 4, "num_attention_heads": 16,
        "num_key_value_heads": 8, "intermediate_size": 3072, "torch_dtype": "bfloat16"})";

TEST_CASE("the families match their runs on an H100") {
  std::vector<double> errors;
  for (CsvReader runs(read_source(repository_path("tests/data/families/h100.csv")), "config"); runs.next_row();) {
    std::string model = fmt::format("hf-{}:load=config", runs["mode"]);
    Names keys{"batch", "sequence", "quantization"};
    if (runs["mode"] == "train") {
      model += ",loop=plain,lora_targets=all";
      keys.insert(keys.end(), {"checkpointing", "lora_rank", "optimizer", "accumulation", "parallel"});
    }
    for (const std::string& key : keys) model += fmt::format(",{}={}", key, runs[key]);
    const Json result =
        hf_result(fmt::format("{} --params $ROOT/tests/data/families/{}.json --device h100-80gb --gpus {}", model,
                              runs["config"], runs["gpus"]));
    const double real = std::stod(std::string(runs["max_reserved"]));
    errors.push_back(std::abs(result["gpus"][0]["peak_reserved_bytes"].get<double>() / real - 1));
    INFO(runs["config"] << " " << model);
    CHECK(errors.back() <= 0.03);
    CHECK(result["doubts"].empty());
  }
  std::ranges::sort(errors);
  CHECK(errors[errors.size() / 2] <= 0.005);
}

TEST_CASE("shapes and options that played no part in the rules match their runs on an H100") {
  std::vector<double> errors;
  Names far_off;
  for (CsvReader runs(read_source(repository_path("tests/data/families/fresh.csv")), "model"); runs.next_row();) {
    const std::string_view whole = runs["model"];
    std::string arguments = "--device h100-80gb " + std::string(whole.substr(0, whole.find(':')));
    for (const std::string_view setting : split(whole.substr(whole.find(':') + 1), ',')) {
      const std::string_view value = setting.substr(setting.find('=') + 1);
      arguments += setting.starts_with("params=") ? fmt::format(" --params $ROOT/{}", value)
                   : setting.starts_with("gpus=") ? fmt::format(" --gpus {}", value)
                                                  : fmt::format(" --set {}", setting);
    }
    const double real = std::stod(std::string(runs["max_reserved"]));
    const Json gpu = hf_result(arguments)["gpus"][0];
    const double reserved = gpu["peak_reserved_bytes"];
    errors.push_back(std::abs(reserved / real - 1));
    INFO(whole);
    CHECK(real <= reserved + gpu["peak_high_bytes"].get<double>() - gpu["peak_bytes"].get<double>());
    if (errors.back() > 0.03) far_off.emplace_back(whole);
  }
  std::ranges::sort(errors);
  CHECK(errors[errors.size() / 2] <= 0.005);
  CAPTURE(fmt::format("{}", fmt::join(far_off, "\n")));
  CHECK(far_off.size() <= 2);  // the two that docs/accuracy.md names
}

// The counts are transformers' own, from num_parameters().
TEST_CASE("a shape has the weights that transformers counts") {
  for (const auto& [shape, weights] :
       std::map<std::string, Count>{{"gemma-2-9b", 9'241'705'984},
                                    {"gemma-3-1b", 999'885'952},
                                    {"gemma-3-27b", 27'432'406'640},
                                    {"gpt2", 124'439'808},
                                    {"llama-3.2-1b", 1'235'814'400},
                                    {"mistral-nemo", 12'247'782'400},
                                    {"mixtral-8x7b", 46'702'792'704},
                                    {"phi-4", 14'659'507'200},
                                    {"qwen2.5-7b", 7'615'616'512},
                                    {"qwen3-30b-a3b", 30'532'122'624},
                                    {"qwen3-8b", 8'190'735'360},
                                    {"$ROOT/tests/data/reports/34-config-qwen.txt", 2'863'824'384},
                                    {"$ROOT/tests/data/reports/35-config-mistral-phi.txt", 2'863'731'200},
                                    {"$ROOT/tests/data/reports/36-config-gemma.txt", 2'556'664'320},
                                    {"$ROOT/tests/data/reports/37-config-moe.txt", 15'746'019'840},
                                    {"$ROOT/tests/data/reports/38-config-tied.txt", 3'224'251'392}}) {
    INFO(shape);
    const Json result = hf_result("hf-generate:dtype=f16,new_tokens=1,batch=64 --device b200 --params " + shape);
    CHECK(bytes_of_category(result, "weights") == 2 * weights);
    CHECK(result["doubts"].empty());
  }
}

TEST_CASE("a loaded model never holds a second embedding") {
  CHECK(hf_result("hf-generate:sequence=256 --params $ROOT/tests/data/reports/38-config-tied.txt "
                  "--device rtx-4060-ti-8gb:os=windows")["verdict"] != "does_not_fit");
}

TEST_CASE("each tool's file of settings means what the model's own names do") {
  const Sandbox box;
  box.write("base/config.json", std::string(kSmallQwen));
  const auto check_same = [&](const std::string& file, const std::string& settings) {
    INFO(file);
    box.write("job.yaml", file);
    const Json given = hf_result("hf-train --params job.yaml --device a100-40gb", box);
    CHECK(given["doubts"].empty());
    CHECK(peak_of(given) == peak_of(hf_result("hf-train --params base --device a100-40gb --set " + settings, box)));
  };
  check_same(
      "{model_name_or_path: base, per_device_train_batch_size: 3, max_length: 700, use_peft: true, lora_r: 8, "
      "load_in_4bit: true, bf16: true, dtype: auto, learning_rate: 2e-4, dataset_name: a/b, packing: false}",
      "batch=3,sequence=700,lora_rank=8,quantization=nf4,bnb_4bit_use_double_quant=false");
  check_same(
      "{base_model: base, model_type: AutoModelForCausalLM, adapter: qlora, lora_r: 32, lora_target_linear: true, "
      "micro_batch_size: 2, sequence_len: 900, optimizer: adamw_bnb_8bit, gradient_checkpointing: true, bf16: auto, "
      "datasets: [{path: a/b}], deepspeed: null, wandb_project: null}",
      "batch=2,sequence=900,lora_rank=32,lora_targets=all,quantization=nf4,optimizer=adamw_8bit,checkpointing=true");
  check_same(
      "{model_name_or_path: base, stage: sft, finetuning_type: full, cutoff_len: 512, bf16: true, template: qwen}",
      "sequence=512,checkpointing=true,dtype=f32,autocast=true");
  check_same(
      "{base_model_name_or_path: base, peft_type: LORA, r: 4, target_modules: [k_proj, v_proj, q_proj, o_proj], "
      "bias: none, rank_pattern: {}, use_dora: false}",
      "lora_rank=4,lora_targets=qkvo");
}

TEST_CASE("a key that changes memory and is not described is a doubt") {
  const Sandbox box;
  for (const std::string key : {"use_dora: true", "torch_compile: true", "modules_to_save: [lm_head]", "stage: dpo",
                                "label_smoothing_factor: 0.1", "deepspeed: ds.json"}) {
    box.write("job.yaml", "bf16: true\n" + key);
    INFO(key);
    CHECK(hf_result("hf-train --params smollm2-135m --params job.yaml --device h200", box)["verdict"] == "tight");
  }
}

TEST_CASE("a folder's defaults for generation are used, and training passes them over") {
  const Sandbox box;
  box.write("m/config.json", std::string(kSmallQwen));
  box.write("m/generation_config.json", R"({"num_beams": 4, "max_length": 4096, "temperature": 0.6})");
  CHECK(peak_of(hf_result("hf-generate --params m --device h200", box)) ==
        peak_of(hf_result("hf-generate:num_beams=4 --params m/config.json --device h200", box)));
  const Json trained = hf_result("hf-train --params m --device h200", box);
  CHECK(trained["doubts"].empty());
  CHECK(peak_of(trained) == peak_of(hf_result("hf-train --params m/config.json --device h200", box)));
}

TEST_CASE("a quantised checkpoint's weights have their stored size") {
  const Sandbox box;
  const auto weights_with = [&](const std::string& quantization) {
    box.write("q.yaml", "quantization_config: " + quantization);
    const Json result = hf_result("hf-generate:batch=8 --params llama-3.1-8b --params q.yaml --device h200", box);
    return static_cast<double>(bytes_of_category(result, "weights")) / kGiB;
  };
  // As vLLM logs them for this model.
  CHECK(std::abs(weights_with("{quant_method: fp8}") - 8.49) < 0.05);
  CHECK(std::abs(weights_with("{quant_method: gptq, bits: 4, group_size: 128}") - 5.38) < 0.05);
  CHECK(std::abs(weights_with("{load_in_4bit: true, bnb_4bit_use_double_quant: true}") - 5.354) < 0.05);
}

TEST_CASE("each kind of sharding leaves a GPU less to hold than the one before") {
  Bytes before = kLargestSize;
  for (const std::string kind : {"ddp", "zero2", "zero3"}) {
    const Bytes peak =
        peak_of(hf_result("hf-train --params llama-3.1-8b --device h200 --gpus 8 --set parallel=" + kind));
    CHECK(peak < before);
    before = peak;
  }
}

TEST_CASE("another architecture is refused with the dry run that answers the same question") {
  const Sandbox box;
  box.write("my model.json", R"({"model_type": "bert", "hidden_size": 768, "hidden_act": "gelu"})");
  box.write("job.yaml", "{adapter: qlora, sequence_len: 256}");
  const Ran ran = box.run("solve hf-train --params 'my model.json' --params job.yaml --maximize batch --device 12GB");
  CHECK(ran.exit_code == 2);
  CHECK_HAS(ran.err,
            "vramplan dry-run --device 12GB --maximize batch=1..512 -- python3 -m vramplan_transformers train 'my "
            "model.json' ");
  for (const char* word : {"'batch={batch}'", " sequence=256", " quantization=nf4", " lora_rank=8"})
    CHECK_HAS(ran.err, word);
}

}  // namespace
}  // namespace vramplan::testing
