#include "learn/write_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/files.hpp"
#include "learn/library_rules.hpp"
#include "yaml/writer.hpp"

namespace vramplan::learn {
namespace {

// Within braces or brackets, a comma or a bracket needs quotes. Nothing here has a quote of its own.
std::string in_flow(const std::string& text) {
  return text.find_first_of(",[") == std::string::npos ? text : '"' + text + '"';
}

class ModelWriter {
 public:
  explicit ModelWriter(const Program& program) : program_(program) {
    for (std::string counter : {"i", "j", "k", "l"}) {
      while (std::count(program.parameters.begin(), program.parameters.end(), counter) > 0) counter += '_';
      counters_.push_back(counter);
    }
  }

  std::string write(const std::string& name, const Names& remarks) {
    for (const std::string& remark : remarks) text_ += fmt::format("# {}\n", printable(remark));
    text_ += fmt::format("version: 1\nname: {}\nparams:\n", yaml::scalar(name));
    for (std::size_t at = 0; at < program_.parameters.size(); ++at) {
      const Count value = program_.runs.back().point[at];
      text_ += fmt::format(
          "  {}: {{default: {}, {}}}\n", yaml::scalar(program_.parameters[at]), value,
          program_.varies(at) ? "min: 1" : fmt::format("min: {0}, max: {0}, doc: the same in every run", value));
    }
    text_ += join(allocator_keys(program_.allocator), "\n") + "\n";
    if (!program_.context.empty()) text_ += "context:\n";
    for (const auto& [key, fit] : program_.context)
      text_ += fmt::format("  {}: {}{}\n", key, size_of(fit), comment_on(fit));
    write_checks();
    write_uncertainty();
    write_ffts();
    write_kernels();
    text_ += program_.steps.empty() ? "steps: [sync]\n" : "steps:\n";
    write_steps(program_.steps, 0);
    return std::move(text_);
  }

 private:
  [[nodiscard]] std::string size_of(std::size_t fit) const {
    return program_.fits[fit].formula.text(program_.parameters);
  }

  [[nodiscard]] std::string_view comment_on(std::size_t fit) const {
    const SizeFit::Kind kind = program_.fits[fit].kind;
    return kind == SizeFit::Kind::exact       ? ""
           : kind == SizeFit::Kind::ambiguous ? "  # ambiguous"
                                              : "  # follows no formula";
  }

  void write_checks() {
    Names checks;
    const auto doubt = [&](const std::string& when, const std::string& text) {
      add_once(checks, fmt::format("  - when: {}\n    doubt: {}\n", when, yaml::scalar(printable(text))));
    };
    for (std::size_t at = 0; at < program_.parameters.size(); ++at) {
      if (!program_.varies(at) || program_.depends_on(at)) continue;
      const Count largest =
          std::ranges::max(program_.runs, {}, [&](const Run& run) { return run.point[at]; }).point[at];
      doubt(fmt::format("{} > {}", program_.parameters[at], largest),
            fmt::format("nothing depended on {} in the runs, which went up to {}; something may beyond that",
                        program_.parameters[at], largest));
    }
    for (const Run& run : program_.runs) {
      for (const Doubt& one : run.trace->doubts) {
        if (one.could_be_larger())
          doubt("true", fmt::format("it was learned from {}: {}", io::file_name_of(run.trace->source->name), one.text));
      }
    }
    if (!checks.empty()) text_ += "checks:\n" + join(checks, "");
  }

  // A pool keeps a segment for each size of workspace, so even temporaries add up.
  void write_uncertainty() {
    std::map<std::string, Count> doubted;
    const auto add = [&](std::size_t fit, Count blocks, const std::string& factor = {}) {
      Names sizes = {size_of(fit)};
      for (const Formula& rival : program_.fits[fit].rivals) sizes.push_back(rival.text(program_.parameters));
      if (sizes.size() > 1)
        doubted[fmt::format("{}(max({}) - ({}))", factor.empty() ? "" : "(" + factor + ") * ", join(sizes, ", "),
                            sizes[0])] += blocks;
    };
    for (const Group& group : program_.groups) {
      if (group.kernel != nullptr || group.reduction_width > 0) continue;
      add(group.fit, group.most_live, group.rows_fit ? size_of(*group.rows_fit) : "");
      if (group.rows_fit) add(*group.rows_fit, group.most_live, size_of(group.fit));
    }
    for (const auto& [key, fit] : program_.context) {
      if (key == "heap") add(fit, 1);
    }
    std::string items;
    for (const auto& [excess, blocks] : doubted)
      items += fmt::format("    {}{},\n", blocks > 1 ? fmt::format("{} * ", blocks) : "", excess);
    if (!program_.reliable) items += "    device.memory,\n";
    if (program_.unseen_workspace)
      items += fmt::format("    {},\n", program_.unseen_workspace->text(program_.parameters));
    if (!items.empty())
      text_ +=
          "uncertainty: >-  # how much more the workspaces, and the sizes that are marked below, may be\n  sum([\n" +
          items + "  0])\n";
  }

  void write_ffts() {
    constexpr std::array<std::string_view, 6> kTypes = {"c2c", "r2c", "c2r", "z2z", "d2z", "z2d"};
    if (!program_.ffts.empty()) text_ += "buffers:  # inferred from the arrays' sizes and the kernels' names\n";
    for (const LearnedFft& fft : program_.ffts) {
      Names sides;
      for (const std::size_t side : fft.sides) sides.push_back(program_.parameters[side]);
      text_ += fmt::format("  {0} plan: {{fft: {{shape: [{1}], type: {0}, batch: {2}}}}}\n",
                           kTypes.at(static_cast<std::size_t>(fft.kind) + (fft.real_bytes == 8 ? 3 : 0)),
                           join(sides, ", "), fft.batch);
    }
  }

  void write_kernels() {
    std::string lines;
    for (const Group& group : program_.groups) {
      if (group.kernel == nullptr) continue;
      Names uses;
      if (group.kernel->uses_printf) uses.emplace_back("printf");
      if (group.kernel->uses_assert) uses.emplace_back("assert");
      lines += fmt::format("  {}: {{stack: {}{}{}}}{}\n", yaml::scalar(group.name), in_flow(size_of(group.fit)),
                           uses.empty() ? "" : ", uses: " + yaml::flow_list(uses),
                           group.kernel->uses_heap() ? ", threads: 1, malloc: {unseen: 1}" : "", comment_on(group.fit));
    }
    if (!lines.empty()) text_ += "kernels:\n" + lines;
  }

  [[nodiscard]] std::string block_of(const Folded& step) const {
    const Action& action = program_.actions[step.action];
    const Group& group = program_.groups[action.group];
    if (group.most_live <= 1 || action.verb == Action::Verb::free_all) return yaml::scalar(group.name);
    Formula index;
    for (std::size_t loop = step.strides.size(); loop-- > 0;) {
      if (step.strides[loop] != 0) index.terms.push_back({Number(step.strides[loop]), {{{loop}}}});
    }
    if (step.index != 0) index.terms.push_back({Number(step.index), {}});
    return fmt::format("{}[{}]", group.name, index.sum_text(counters_));
  }

  [[nodiscard]] std::string buffer_line(const Folded& step) const {
    const Group& group = program_.groups[program_.actions[step.action].group];
    const bool sums = group.reduction_width > 0;
    const std::string size =
        in_flow(sums ? reduction_size(size_of(group.fit), group.reduction_width) : size_of(group.fit));
    Names keys = {group.rows_fit ? fmt::format("shape: [{}, {}], dtype: u8, pitched: true",
                                               in_flow(size_of(*group.rows_fit)), size)
                                 : "size: " + size};
    if (group.stream > 0) keys.push_back(fmt::format("stream: {}", group.stream));
    if (group.below_pool) keys.emplace_back("pooled: false");
    return fmt::format("{}: {{{}, category: {}}}{}", block_of(step), join(keys, ", "), group.category,
                       sums ? "  # a sum's partial results" : comment_on(group.fit));
  }

  [[nodiscard]] bool does(const Folded& step, std::initializer_list<Action::Verb> verbs) const {
    return step.times == 0 && std::count(verbs.begin(), verbs.end(), program_.actions[step.action].verb) > 0;
  }

  void write_steps(const std::vector<Folded>& steps, std::size_t depth) {
    const std::string indent(2 + 4 * depth, ' ');
    for (auto step = steps.begin(); step != steps.end();) {
      if (does(*step, {Action::Verb::alloc})) {
        text_ += indent + "- alloc:\n";
        for (; step != steps.end() && does(*step, {Action::Verb::alloc}); ++step)
          text_ += fmt::format("{}    {}\n", indent, buffer_line(*step));
      } else if (does(*step, {Action::Verb::free, Action::Verb::free_all})) {
        Names names;
        for (; step != steps.end() && does(*step, {Action::Verb::free, Action::Verb::free_all}); ++step)
          names.push_back(in_flow(block_of(*step)));
        text_ += fmt::format("{}- free: [{}]\n", indent, join(names, ", "));
      } else {
        write_other(*step++, indent, depth);
      }
    }
  }

  void write_other(const Folded& step, const std::string& indent, std::size_t depth) {
    if (step.times > 0) {
      text_ += fmt::format("{0}- repeat: {1}\n{0}  as: {2}\n{0}  steps:\n", indent, step.times, counters_[depth]);
      write_steps(step.body, depth + 1);
    } else if (does(step, {Action::Verb::launch})) {
      text_ += fmt::format("{}- launch: {}\n", indent, block_of(step));
    } else {
      text_ += fmt::format("{}- {}\n", indent, does(step, {Action::Verb::sync}) ? "sync" : "release");
    }
  }

  const Program& program_;
  Names counters_;
  std::string text_;
};

}  // namespace

Names allocator_keys(const AllocatorChoice& allocator) {
  const auto as_map = [](const Settings& settings, std::vector<std::pair<std::string, std::string>> all) {
    for (const Setting& setting : settings) all.emplace_back(setting.key, setting.value);
    return yaml::flow_map(all);
  };
  const std::string kind(kAllocatorKinds[allocator.kind]);
  Names keys = {"allocator: " + (allocator.settings.empty() ? kind : as_map(allocator.settings, {{"kind", kind}}))};
  if (!allocator.env.empty()) keys.push_back("env: " + as_map(allocator.env, {}));
  return keys;
}

std::string write_model(const Program& program, const std::string& name, const Names& remarks) {
  return ModelWriter(program).write(name, remarks);
}

}  // namespace vramplan::learn
