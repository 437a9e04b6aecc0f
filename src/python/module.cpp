// vramplan._engine: the commands as one function. The package in src/python/vramplan gives them their Python form.
#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <future>

#include "commands/call.hpp"
#include "core/cancellation.hpp"
#include "engine/thread_executor.hpp"
#include "hub/hugging_face.hpp"

namespace vramplan::python {
namespace {

namespace nb = nanobind;

constexpr std::chrono::milliseconds kTimeBetweenSignalChecks{50};

// Users' files and names need not be UTF-8, so all text crosses as bytes.
nb::bytes as_bytes(const std::string& text) { return nb::bytes(text.data(), text.size()); }
std::string as_text(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

[[noreturn]] void raise_error(const commands::CallError& error) {
  const nb::object make = nb::module_::import_("vramplan._errors").attr("from_engine");
  const nb::object raised = make(as_bytes(error.description), as_bytes(error.message), as_bytes(error.hint),
                                 as_bytes(error.file), error.line, error.column);
  PyErr_SetObject(raised.type().ptr(), raised.ptr());
  throw nb::python_error();
}

bool ends_soon(const std::future<commands::Outcome>& work) {
  const nb::gil_scoped_release released;
  return work.wait_for(kTimeBetweenSignalChecks) == std::future_status::ready;
}

// The engine runs on a thread of its own, so that this one can see a KeyboardInterrupt.
commands::Outcome run_interruptibly(const commands::Call& call) {
  std::atomic<bool> is_cancelled = false;
  std::future<commands::Outcome> work = std::async(std::launch::async, [&] {
    const CancellableWork cancellable(&is_cancelled);
    const engine::ThreadExecutor threads;
    const hub::HuggingFace hub;
    return commands::call(call, {.executor = &threads, .hub = &hub});
  });
  while (!ends_soon(work)) {
    if (PyErr_CheckSignals() == 0) continue;
    is_cancelled = true;
    while (!ends_soon(work)) {
    }
    throw nb::python_error();
  }
  return work.get();
}

commands::Outcome call_command(const std::string& command, const std::map<std::string, std::vector<nb::bytes>>& options,
                               const std::map<std::string, nb::bytes>& files) {
  commands::Call call{command};
  for (const auto& [name, values] : options)
    std::ranges::transform(values, std::back_inserter(call.options[name]), as_text);
  for (const auto& [path, text] : files) call.files[path] = as_text(text);
  commands::Outcome outcome = run_interruptibly(call);
  if (outcome.error) raise_error(*outcome.error);
  return outcome;
}

nb::bytes render_outcome(const commands::Outcome& outcome, const std::string& format) {
  try {
    return as_bytes(commands::render(outcome, format));
  } catch (const InputError& error) {
    raise_error(commands::error_of(error));
  }
}

// For each command, its summary and its options' names, kinds, values and meanings.
nb::dict describe_commands() {
  constexpr std::array<const char*, 6> kKinds = {"toggle", "one", "many", "operand", "operands", "program"};
  nb::dict all;
  for (const commands::Command& command : commands::all_commands()) {
    nb::list options;
    for (const commands::Option& one : command.options)
      options.append(nb::make_tuple(one.name, kKinds.at(static_cast<std::size_t>(one.kind)), one.value_name, one.help));
    all[command.name.c_str()] = nb::make_tuple(command.summary, options);
  }
  return all;
}

}  // namespace

void define(nb::module_& module) {
  nb::class_<commands::Outcome>(module, "Outcome")
      .def_prop_ro("exit_code", [](const commands::Outcome& outcome) { return static_cast<int>(outcome.exit); })
      .def_prop_ro("printed", [](const commands::Outcome& outcome) { return as_bytes(outcome.printed); })
      .def("render", render_outcome);
  module.def("call", call_command);
  module.def("commands", describe_commands);
  module.attr("version") = VRAMPLAN_VERSION;
}

}  // namespace vramplan::python

NB_MODULE(_engine, module) {  // NOLINT: nanobind's own macro
  vramplan::python::define(module);
}
