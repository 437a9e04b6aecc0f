// What each of the engine's functions is asked. A request is plain text as a user would type it, and docs/commands.md
// says what each option may hold. A field has the option's long name, in the plural where it may be given many times.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"

namespace vramplan::engine {

struct Input {
  std::string text;
  Position position;  // for an error to point at; it may be left out

  // Applies `parser` to the text, and points any error at it.
  template <typename Parser>
  auto as(Parser parser) const {
    return located(position, [&] { return parser(text); });
  }
};
using Inputs = std::vector<Input>;
using MaybeInput = std::optional<Input>;

// What runs.
struct Program {
  Inputs models;  // each a file or a built-in name, with any `:k=v,k=v`
  Inputs sets;    // `k=v`
  Inputs params;  // each a file, a folder, a built-in shape or a name on the Hub
  Inputs env;     // `K=V`
  MaybeInput allocator;
  MaybeInput layers;
  MaybeInput max_events;
  bool offline = false;
};

// Where it runs. Each card and each node is an alternative, and gets an answer of its own.
struct Machines {
  Inputs devices;
  MaybeInput gpus;
  Inputs nodes;
  MaybeInput occupied;
  MaybeInput margin;
  MaybeInput gpus_per_node;
};

struct PredictRequest {
  Program program;
  Machines machines;
  bool advice = true;
};

struct SolveRequest {
  Program program;
  Machines machines;
  MaybeInput maximize;  // exactly one of these two
  MaybeInput minimize;
};

struct SweepRequest {
  Program program;
  Machines machines;
  Inputs vary;
  Inputs allocators;  // several are one more thing to vary
};

struct SplitRequest {
  Program program;
  Machines machines;
};

struct PlaceRequest {
  Program program;
  Machines machines;
};

struct DryRunRequest {
  Names command;  // each `{NAME}` in it stands for a value of `sets` or of `maximize`
  Machines machines;
  Inputs sets;
  Inputs env;
  MaybeInput time_limit;
  MaybeInput steps;
  bool every_step = false;
  bool allow_writes = false;
  bool allow_network = false;
  bool advice = true;
  bool saves = false;  // so there must be just one card or node
  bool offline = false;
};

struct DrySolveRequest {
  DryRunRequest run;
  Input maximize;
};

// How a real GPU is used.
struct Bench {
  bool allow_busy = false;
  MaybeInput timeout;
};

struct MeasureRequest {
  Program program;
  Bench bench;
};

struct CalibrateRequest {
  std::string name;  // of the profile; if empty, the product's
  MaybeInput sold_as;
  Bench bench;
};

struct RecordRequest {
  Names command;
  std::string path;
};

struct CompareRequest {
  Program program;
  Inputs measurements;
  Inputs devices;
  MaybeInput tolerance;
};

struct LearnRequest {
  Inputs runs;
  MaybeInput gpu;
  std::string name = "learned";
  bool allow_failed = false;
};

struct ReplayRequest {
  MaybeInput trace;
  MaybeInput allocator;
  Inputs env;
  Inputs devices;
  MaybeInput occupied;
};

struct ExplainRequest {
  MaybeInput log;
  Program program;  // with no model, only the log is explained
  Inputs devices;
  MaybeInput gpus;
};

struct ImportRequest {
  MaybeInput file;
  MaybeInput device;
  MaybeInput gpu;
  bool converts = true;  // otherwise it only says what was read, which needs no card to be settled
};

struct DevicesRequest {
  Inputs devices;  // none lists the catalogue
};

struct DiffRequest {
  Inputs reports;  // the old one, and the new
  MaybeInput max_growth;
};

struct ParamsRequest {
  MaybeInput model;
};

struct InitRequest {
  MaybeInput example;
  MaybeInput schema;
};

}  // namespace vramplan::engine
