// A model's steps, with the buffers, kernels and routines that they use.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "event/process.hpp"
#include "expr/expression.hpp"
#include "trace/trace.hpp"
#include "transformers/process.hpp"
#include "workspace/cufft.hpp"

namespace vramplan::model {

using expr::Expression;
using MaybeExpression = std::optional<Expression>;

// Gives a symbol its value: a `let`, or an argument of a call.
struct Definition {
  expr::Symbol symbol = 0;
  Expression value;
};

// Whether a step or a buffer happens, and on which GPU.
struct WhenAndWhere {
  MaybeExpression when;
  MaybeExpression gpu;
  MaybeExpression layer;
};

// A buffer's name without its indices, as its place in Model::variables.
using Variable = std::size_t;

inline constexpr std::size_t kMaxIndices = 4;

// `act` or `act[i]`.
struct BlockName {
  Variable variable = 0;
  std::vector<Expression> indices;
  Position position;
  std::string action;  // for reports: "alloc act[i]"
};

// A cuFFT plan.
struct FftSpec {
  Expression shape;
  workspace::FftKind kind = workspace::FftKind::c2c;
  Count real_bytes = 4;
  MaybeExpression batch;
};

struct Buffer {
  BlockName name;
  const Label* label = nullptr;
  bool takes_callers_name = false;  // see Model::output_labels
  WhenAndWhere where;
  MaybeExpression size;
  MaybeExpression shape;
  MaybeExpression dtype;
  MaybeExpression count;
  MaybeExpression stream;
  MaybeExpression pitched;
  MaybeExpression keep;
  MaybeExpression pooled;
  MaybeExpression managed;
  std::optional<FftSpec> fft;
  std::optional<PoolId> pool;
};

struct MallocSpec {
  const Label* label = nullptr;
  Expression size;
  MaybeExpression count;
  MaybeExpression freed;
};

struct ScratchSpec {
  const Label* label = nullptr;
  Expression size;
  ScratchUnit per = ScratchUnit::thread;
};

struct KernelSpec {
  std::string name;
  Position position;
  MaybeExpression threads;
  MaybeExpression grid;
  MaybeExpression block;
  MaybeExpression stack;
  MaybeExpression registers;
  MaybeExpression shared;
  bool uses_printf = false;
  bool uses_assert = false;
  std::vector<MallocSpec> mallocs;
  std::vector<const Label*> frees;
  std::vector<ScratchSpec> scratch;
};

struct Step;
using Steps = std::vector<Step>;

struct AllocStep {
  std::vector<Buffer> buffers;
};
struct FreeStep {
  std::vector<BlockName> names;
};
struct Alias {
  BlockName name;
  std::vector<BlockName> sources;
};
struct AliasStep {
  std::vector<Alias> aliases;
};
struct LaunchStep {
  std::size_t kernel = 0;
  std::vector<Definition> arguments;  // hand the kernel the names of the routine that launches it
};
struct LoadStep {
  std::vector<Library> libraries;
};
struct CommunicatorStep {
  MaybeExpression ranks;
  MaybeExpression channels;
  MaybeExpression peers;
};
struct RepeatStep {
  Expression times;
  std::optional<expr::Symbol> counter;
  std::string counter_name;
  Steps steps;
};
struct PhaseStep {
  std::string name;
  Steps steps;
};

// One of a routine's inputs or outputs, and the caller's name for it.
struct BufferArgument {
  Variable inner = 0;
  BlockName outer;
};
struct CallStep {
  std::size_t routine = 0;
  std::string name;  // as the caller writes it: "torch.linear"
  // For a routine with a signature these are followed by its defaults and its `let`, and each may use those before it.
  std::vector<Definition> arguments;
  std::vector<BufferArgument> inputs;
  std::vector<BufferArgument> consumed;
  std::vector<BufferArgument> outputs;
  std::string return_action;
};

struct SyncStep {
  Expression wanted;
  bool release = false;
};
struct TraceStep {
  trace::TracePtr trace;
  std::vector<const Label*> labels;  // the model's own, by the numbers of the trace's
  bool as_recorded = false;          // each event is of the rank and the GPU that the trace gives it
};
struct TransformersStep {
  Expression record;
  transformers::Labels labels{};
};

struct Step {
  std::variant<AllocStep, FreeStep, AliasStep, LaunchStep, LoadStep, CommunicatorStep, RepeatStep, PhaseStep, CallStep,
               SyncStep, TraceStep, TransformersStep>
      work;
  WhenAndWhere where;
  Position position;
  std::string action;
};

struct Routine {
  std::string name;
  // Without one it is a plain list of steps, which shares every name with its caller.
  bool has_signature = false;
  std::vector<Variable> locals;  // freed when it returns, in this order
  Steps steps;
};

}  // namespace vramplan::model
