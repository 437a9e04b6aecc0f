// Reads a list of steps, and hands each to the reader of its verb.
#include <fmt/format.h>

#include <algorithm>

#include "io/files.hpp"
#include "model/from_trace.hpp"
#include "model/parameters.hpp"
#include "model/read/builder.hpp"

namespace vramplan::model {
namespace {

enum class Verb {
  alloc,
  free,
  alias,
  launch,
  load,
  communicator,
  repeat,
  phase,
  call,
  sync,
  release,
  trace,
  transformers
};
constexpr EnumNames<Verb, 13> kVerbs{"step",
                                     {"alloc", "free", "alias", "launch", "load", "communicator", "repeat", "phase",
                                      "call", "sync", "release", "trace", "transformers"}};

Names keys_beside(Verb verb) {
  Names keys = {std::string(kVerbs[verb]), "when", "gpu", "layer"};
  if (verb == Verb::repeat || verb == Verb::phase) keys.emplace_back("steps");
  if (verb == Verb::repeat) keys.emplace_back("as");
  if (verb == Verb::call) keys.insert(keys.end(), {"with", "inputs", "outputs"});
  return keys;
}

const yaml::Entry& find_verb(const yaml::Node& node) {
  const auto& verbs = kVerbs.spellings;
  const yaml::Entry* found = nullptr;
  for (const yaml::Entry& entry : node.entries()) {
    if (std::find(verbs.begin(), verbs.end(), entry.key) == verbs.end()) continue;
    if (found != nullptr) {
      throw InputError(entry.position, fmt::format("one step cannot both {} and {}", found->key, entry.key),
                       "start each step with its own dash");
    }
    found = &entry;
  }
  if (found != nullptr) return *found;
  Names known = kVerbs.all();
  known.insert(known.end(), {"when", "gpu", "layer", "steps", "as", "with", "inputs", "outputs"});
  node.allow_keys("a step", known);
  throw InputError(node.position, "this step does nothing", "expected one of: " + join(kVerbs.all(), ", "));
}

RepeatStep read_repeat(Builder& builder, const yaml::Node& node) {
  RepeatStep repeat{.times = builder.expression(node.at("repeat")), .counter_name = "iteration"};
  RoutineScope* routine = builder.routine;
  if (const yaml::Node* counter = node.find("as")) {
    repeat.counter_name = counter->text();
    if (routine != nullptr) {
      check_new_name(counter->text(), counter->position);
      repeat.counter = routine->values.emplace_back(counter->text(), builder.new_symbol(counter->text())).second;
    } else {
      repeat.counter = bind_dynamic_name(builder, *builder.file, counter->text(), counter->position);
    }
  }
  repeat.steps = read_steps(builder, node.at("steps"));
  if (routine != nullptr && repeat.counter) routine->values.pop_back();
  return repeat;
}

// A kernel sees the names of the step that launches it, if both are in one file. Those of a routine with a signature
// have symbols of their own, so they are handed over.
LaunchStep read_launch(Builder& builder, const yaml::Node& name) {
  LaunchStep launch{builder.look_up(&FileScope::kernels, "kernel", name)};
  builder.launched.insert(launch.kernel);
  if (builder.routine == nullptr) return launch;
  for (auto& [text, dynamic] : builder.file->dynamic_names) {
    const auto is_it = [&, &text = text](const auto& own) { return own.first == text; };
    const bool is_routines = std::ranges::any_of(builder.routine->values, is_it);
    if (is_routines) dynamic.is_bound = true;
    // The file's values too, lest a binding in some caller's steps should show through.
    if (is_routines || builder.file->values.contains(text)) {
      launch.arguments.push_back({dynamic.symbol, parse_expression(builder, text, name.position)});
    }
  }
  return launch;
}

LoadStep read_load(const yaml::Node& libraries) {
  LoadStep load;
  for (const yaml::Node* library : libraries.one_or_many()) load.libraries.push_back(library->word(kLibraries));
  return load;
}

CommunicatorStep read_communicator(Builder& builder, const yaml::Node& node) {
  if (node.is_null()) return {};
  node.allow_keys("a communicator", {"ranks", "channels", "peers"});
  return {builder.optional(node, "ranks"), builder.optional(node, "channels"), builder.optional(node, "peers")};
}

TraceStep read_trace(Builder& builder, const yaml::Node& file) {
  const std::string path = io::beside(file.position.source->name, file.text());
  const trace::TracePtr trace = located(file.position, [&] { return builder.context.read_trace(path); });
  const Position whole_file{trace->source, 0};
  if (trace->allocator && trace->level != trace::Level::driver)
    builder.model.recorded_allocators.push_back({whole_file, *trace->allocator});
  return make_trace_step(builder.model, trace);
}

TransformersStep read_transformers(Builder& builder, const yaml::Node& record) {
  TransformersStep step{builder.value(record)};
  std::ranges::transform(transformers::kRows, step.labels.begin(), [&](const transformers::RowName& row) {
    return builder.label(std::string(row.name), std::string(row.category));
  });
  return step;
}

Step read_step(Builder& builder, const yaml::Node& node) {
  if (node.is_scalar() && (node.text() == "sync" || node.text() == "release")) {
    return {.work = SyncStep{Expression::of(expr::Value::truth(true), node.position), node.text() == "release"},
            .position = node.position,
            .action = node.text()};
  }
  const yaml::Entry& entry = find_verb(node);
  const yaml::Node& value = *entry.value;
  const Verb verb = kVerbs.parse(entry.key);
  if (verb == Verb::alloc && value.is_null()) {
    throw InputError(entry.position, "`alloc` has no buffers", "indent them further than the word `alloc`");
  }
  node.allow_keys(fmt::format("a `{}` step", entry.key), keys_beside(verb));
  Step step{.where = builder.when_and_where(node), .position = entry.position, .action = entry.key};
  switch (verb) {
    case Verb::alloc: step.work = read_buffers(builder, value); break;
    case Verb::free: step.work = read_frees(builder, value); break;
    case Verb::alias: step.work = read_aliases(builder, value); break;
    case Verb::launch: step.work = read_launch(builder, value); break;
    case Verb::load: step.work = read_load(value); break;
    case Verb::communicator: step.work = read_communicator(builder, value); break;
    case Verb::repeat: step.work = read_repeat(builder, node); break;
    case Verb::phase: step.work = PhaseStep{value.text(), read_steps(builder, node.at("steps"))}; break;
    case Verb::call: step.work = read_call(builder, node); break;
    case Verb::sync:
    case Verb::release: step.work = SyncStep{builder.expression(value), verb == Verb::release}; break;
    case Verb::trace: step.work = read_trace(builder, value); break;
    case Verb::transformers: step.work = read_transformers(builder, value); break;
  }
  if (verb == Verb::launch || verb == Verb::load || verb == Verb::trace) step.action += " " + value.flow_text();
  return step;
}

}  // namespace

Steps read_steps(Builder& builder, const yaml::Node& list) {
  Steps steps;
  for (const yaml::NodePtr& item : list.items()) steps.push_back(read_step(builder, *item));
  return steps;
}

}  // namespace vramplan::model
