// A model and the files that it imports, checked but not yet evaluated. docs/model.md describes each key.
//
// No routine may call itself, so none is ever under way twice. Every parameter, counter and buffer of every file and
// routine can therefore have a number of its own, given while loading, and a run needs only flat tables.
#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/built_ins.hpp"
#include "model/steps.hpp"

namespace vramplan::model {

struct Choice {
  std::string spelling;
  expr::Value value;
};

// Whatever the user may set.
struct Parameter {
  std::string name;
  expr::Symbol symbol = 0;
  Position position;
  MaybeExpression value;  // none: the user must set it
  MaybeExpression min;
  MaybeExpression max;
  std::vector<Choice> choices;
  std::string doc;
  std::string written_default;
  Names other_names;
  std::optional<std::string> if_null;  // what a file's null stands for, where that is not the default
  bool is_data = false;                // a setting of it is a word, a number or a list of those, and no expression
  bool is_text = false;                // a setting of it is taken letter for letter, as a version is
  bool is_flag = false;                // its default is written as true or false, and so are its values
  bool is_shown = false;               // a report gives it even where it has its default
  Names config_keys;      // of a Hugging Face config, which go to it though other parameters have those names
  MaybeExpression range;  // the least and the greatest that a search tries unless it is told
  bool is_record = false;
  bool is_derived = false;  // a `let` that the model lists as `overridable`; setting it is a doubt
};

struct Requirement {
  std::string text;
  Expression condition;
};

// A text with {expressions} in it.
struct Template {
  struct Piece {
    std::string before;
    MaybeExpression value;
    bool is_size = false;
  };
  std::vector<Piece> pieces;

  [[nodiscard]] std::string text(const expr::Scope& scope) const;
};

// Words of the real program's command line.
struct CommandPart {
  MaybeExpression when;
  Template words;
};

// A change of parameters that may be worth advising.
struct AdvisedChange {
  MaybeExpression when;
  std::vector<std::pair<std::string, Expression>> settings;
  Template change;  // filled in with the change made
  std::string cost;
  bool repeats = false;  // it may be made again and again, for as long as `when` holds
};

// What a model has to say of a run that it can describe.
struct Check {
  enum class Outcome { fail, doubt, warn };

  Expression when;
  Outcome outcome = Outcome::warn;
  Template text;
  MaybeExpression lacks;  // of a failure that this much more memory would mend
};

// What a `trace` step's file says that it was recorded with.
struct RecordedAllocator {
  Position file;
  AllocatorChoice choice;
};

struct OutputSpec {
  std::string name;
  Expression value;
};

// An allocator's setting. One whose value is a word and no expression has only the text.
struct AllocatorSetting {
  Setting written;
  MaybeExpression value;
};

struct Handles {
  Library library = Library::cublas;
  MaybeExpression count;  // none: one
};

// The `context` section.
struct ContextSpec {
  MaybeExpression stack;
  MaybeExpression heap;
  MaybeExpression streams;
  MaybeExpression overhead;
  std::vector<Handles> libraries;
};

struct Granularity {
  MaybeExpression alignment;
  MaybeExpression page;
  MaybeExpression heap;
};

struct Model {
  std::string name;
  Names symbols = Names(kBuiltInNames.begin(), kBuiltInNames.end());  // what each is called in messages
  std::vector<Parameter> parameters;
  std::vector<Definition> definitions;  // of every other symbol that has a value before the first step
  std::vector<Requirement> requirements;
  std::vector<Check> checks;
  std::vector<OutputSpec> outputs;
  std::vector<CommandPart> command;
  std::vector<AdvisedChange> advice;
  std::map<std::string, expr::Value, std::less<>> words;  // every parameter's choices
  std::set<std::string, std::less<>> let_names;           // of every file
  std::set<std::string, std::less<>> field_names;         // that any expression reads
  bool reads_cublas_workspace = false;
  std::set<expr::Symbol> used;  // by any expression but a `let`, a default or a `min`

  AllocatorKind allocator = AllocatorKind::cuda;
  std::vector<AllocatorSetting> allocator_settings;
  Settings env;
  std::vector<RecordedAllocator> recorded_allocators;
  ContextSpec context;
  Granularity granularity;
  MaybeExpression ranks;
  bool one_rank_per_gpu = false;
  MaybeExpression uncertainty;

  std::deque<Label> labels;  // a deque, so that pointers to them last
  // A block that is allocated to a routine's output is reported under the caller's name for it. This has the label
  // for each such buffer's own label and each variable of a caller.
  std::map<std::pair<const Label*, Variable>, const Label*> output_labels;
  Names variables;
  Names private_pools;
  std::set<Variable> persistent;
  std::vector<KernelSpec> kernels;
  std::vector<Routine> routines;
  Steps steps;  // `buffers` is the first
  Names warnings;
  Doubts doubts;
  std::optional<trace::DryRunHeader> dry_run;  // of the trace that is the whole model
  // Of a record of several GPUs: how many, and the model of the fullest, for a process that sees fewer.
  Count recorded_gpus = 0;
  std::shared_ptr<const Model> on_fewer_gpus;
  bool shows_libraries = false;
  bool has_driver_calls = false;
  bool names_gpus = false;  // in any step, whether or not it can run
  bool names_layers = false;

  // Whether a setting of this name is for this model: a parameter, or a field of one that is a record.
  [[nodiscard]] bool declares(std::string_view setting) const { return parameter_for(setting) != nullptr; }

  [[nodiscard]] const Parameter* parameter_for(std::string_view setting) const {
    for (const Parameter& one : parameters) {
      if (one.name == (one.is_record ? expr::first_part(setting) : setting)) return &one;
      if (std::ranges::find(one.other_names, setting) != one.other_names.end()) return &one;
    }
    return nullptr;
  }
};

using ModelPtr = std::shared_ptr<const Model>;

}  // namespace vramplan::model
