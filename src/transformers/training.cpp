// The Trainer's loop, and the plain one. tools/pytorch/hf.py has both in Python.
#include "transformers/loading.hpp"
#include "transformers/optimizer.hpp"
#include "transformers/parallel.hpp"
#include "transformers/run.hpp"

namespace vramplan::transformers {
namespace {

// Later ones of each repeat what these do.
constexpr Count kMostMicroBatches = 3;
constexpr Count kMostEvaluationBatches = 8;

struct Batch {
  Tensor ids;
  Tensor mask;
  Tensor labels;
};

class TrainingRun {
 public:
  TrainingRun(Process& process, const Job& job)
      : process_(process),
        torch_(process.torch),
        job_(job),
        training_(std::get<Training>(job.work)),
        network_(job.architecture, training_.adapters),
        decoder_(process, job, network_),
        optimizer_(process, training_) {}

  void run() {
    process_.stage("load", [&] { prepare(); });
    for (Count round = 0; round < training_.rounds; ++round) {
      const bool evaluates = training_.eval_batch > 0 && round + 1 == std::max<Count>(training_.rounds - 1, 1);
      const auto work = [&] {
        train_step();
        if (evaluates) process_.stage("evaluation", [&] { evaluate(); });
      };
      process_.stage("round", work, round);
    }
  }

 private:
  void prepare() {
    const Parallelism parallelism = training_.parallelism;
    const bool is_quantized = job_.loading.quantization != Quantization::none;
    const bool has_adapters = training_.adapters.rank > 0;
    // A model that is to be sharded is loaded on the CPU, and moved a part at a time.
    const bool stays_on_cpu = !is_quantized && (parallelism == Parallelism::zero3 ||
                                                (parallelism == Parallelism::fsdp && job_.loading.is_pretrained));
    if (!stays_on_cpu) load(process_, network_, job_.loading);
    if (is_quantized && training_.prepares_kbit) widen_unquantized(process_, network_);
    if (!stays_on_cpu && has_adapters) add_adapters(process_, network_, job_.loading);
    for (Weight& weight : network_.weights) {
      weight.parameter.trains = !has_adapters || weight.kind == Weight::Kind::adapter;
      weight.parameter.gradient_label = process_.label(Row::gradients);
    }
    switch (parallelism) {
      case Parallelism::none: parallel_ = std::make_unique<Parallel>(process_, network_, job_); break;
      case Parallelism::ddp: parallel_ = make_ddp(process_, network_, job_); break;
      case Parallelism::fsdp: parallel_ = make_fsdp(process_, network_, job_); break;
      case Parallelism::zero2:
      case Parallelism::zero3: parallel_ = make_zero(process_, network_, job_); break;
    }
    if (training_.uses_trainer) torch_.memory.empty_cache();  // train() begins with accelerator.free_memory()
    parallel_->prepare(decoder_);
    if (!training_.uses_trainer) batches_ = {make_batch(job_.inputs.batch)};
  }

  Batch make_batch(Count rows) {
    const auto naming = process_.naming(Row::input);
    Batch batch;
    batch.ids = torch_.empty(Sides{rows, job_.inputs.sequence}, Dtype::i64);
    if (job_.inputs.is_padded) batch.mask = torch_.empty_like(batch.ids);
    batch.labels = training_.uses_trainer ? torch_.empty_like(batch.ids) : batch.ids;
    return batch;
  }

  // The Trainer moves all of a step's batches to the GPU before it runs any, and before it drops the last step's.
  void fetch_batches(Count that_run) {
    std::vector<Batch> next;
    for (Count at = 0; at < that_run; ++at) next.push_back(make_batch(job_.inputs.batch));
    next.push_back(make_batch(checked_multiply(training_.accumulation - that_run, job_.inputs.batch)));
    batches_ = std::move(next);
  }

  Decoder::Outputs forward(const Batch& batch) {
    parallel_->before_forward();
    Decoder::Outputs outputs;
    {
      const tensor::Autocast autocast(torch_, training_.autocast);
      outputs = decoder_.with_loss(batch.ids, batch.labels);
    }
    parallel_->after_forward();
    // accelerate hands back every output in f32, unless FSDP does the casting.
    const auto naming = process_.naming(Row::logits);
    if (training_.uses_trainer && training_.autocast && training_.parallelism != Parallelism::fsdp)
      outputs.logits = torch_.cast(outputs.logits, Dtype::f32);
    return outputs;
  }

  void train_step() {
    decoder_.modules.is_training = true;
    decoder_.checkpoints = training_.checkpoints;
    const Count micro_batches = std::min(training_.accumulation, kMostMicroBatches);
    if (training_.uses_trainer) fetch_batches(micro_batches);
    for (Count at = 0; at < micro_batches; ++at) {
      parallel_->accumulates = training_.uses_trainer && at + 1 < micro_batches;
      Tensor loss;
      process_.stage("forward", [&] { loss = forward(batches_.front()).loss; });
      process_.stage("backward", [&] {
        parallel_->before_backward();
        torch_.backward(loss);
        parallel_->after_backward();
      });
    }
    process_.stage("optimizer", [&] {
      parallel_->before_step();
      optimizer_.step(parallel_->optimized());
      for (Weight* weight : parallel_->optimized()) weight->parameter.gradient = {};
    });
  }

  // With compute_metrics, every rank's logits are joined to those so far, on the GPU.
  void evaluate() {
    const tensor::With no_grad(torch_.tape.enabled, false);
    decoder_.modules.is_training = false;
    decoder_.checkpoints = false;
    const Count ranks = training_.parallelism == Parallelism::none ? 1 : training_.gpus;
    const Count rows_at_once = checked_multiply(training_.eval_batch, ranks);
    const Count all = training_.eval_logit_rows > 0 ? ceil_div(training_.eval_logit_rows, rows_at_once) : 2;
    const Count taken = std::min(all, kMostEvaluationBatches);
    Tensor kept;
    for (Count left = taken - 1; left >= 0; --left) {
      const Batch batch = make_batch(training_.eval_batch);
      Tensor logits = forward(batch).logits;
      if (training_.eval_logit_rows == 0) continue;
      const auto naming = process_.naming(Row::gathered_logits);
      if (ranks > 1) logits = torch_.empty(logits.sizes().with(0, rows_at_once), logits.dtype);
      const Count rows = std::min(checked_multiply(all - left, rows_at_once), training_.eval_logit_rows);
      kept = kept || rows > rows_at_once ? torch_.empty(logits.sizes().with(0, rows), logits.dtype) : logits;
    }
  }

  Process& process_;
  tensor::Torch& torch_;
  const Job& job_;
  const Training& training_;
  Network network_;
  Decoder decoder_;
  OptimizerState optimizer_;
  std::unique_ptr<Parallel> parallel_;
  std::vector<Batch> batches_;
};

}  // namespace

Parallel::Parallel(Process& process, Network& network, const Job& job)
    : process_(process), network_(network), job_(job), training_(std::get<Training>(job.work)) {
  for (Weight& weight : network.weights) {
    if (weight.parameter.trains) trained_.push_back(&weight);
  }
}

void train(Process& process, const Job& job) { TrainingRun(process, job).run(); }

}  // namespace vramplan::transformers
