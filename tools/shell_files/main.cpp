// write_shell_files MAN BASH ZSH: the man page and the two shells' completions, from the commands' own definitions.
#include <fmt/format.h>

#include <fstream>

#include "commands/command.hpp"
#include "io/built_in.hpp"
#include "report/report.hpp"

namespace vramplan {
namespace {

using commands::Command;
using commands::Option;

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) result += '\\';
    result += letter;
  }
  return result;
}

std::string stems_in(std::initializer_list<std::string_view> folders) {
  Names stems;
  for (const std::string_view folder : folders) {
    for (const io::BuiltInFile& file : io::built_in_files_in(folder)) stems.emplace_back(file.stem);
  }
  return join(stems, " ");
}

// The words that it takes beside the names of files.
std::string words_for(const Option& option) {
  if (option.name == "format") return join(report::kFormats.all(), " ");
  if (option.name == "device" || option.name == "name") return stems_in({"configs/devices"});
  if (option.name == "params") return stems_in({"configs/params"});
  if (option.name == "model" || option.name == "example") return stems_in({"models/examples", "models/llm"});
  return "";
}

std::string roff(std::string_view text) { return "\\&" + escaped(text, "\\-"); }

std::string man_page() {
  std::string text =
      ".TH VRAMPLAN 1\n.SH NAME\nvramplan \\- predict a GPU program's peak memory, and whether it fits a card\n"
      ".SH SYNOPSIS\n.B vramplan\n.I COMMAND\n[\\fIOPTIONS\\fR]\n.SH COMMANDS\n";
  for (const Command& command : commands::all_commands()) {
    text += fmt::format(".SS {}\n{}. For example:\n.IP\n{}\n", roff(command.name), roff(command.summary),
                        roff("vramplan " + command.example));
    for (const Option& option : command.options) {
      const std::string flag =
          option.is_operand() ? "" : fmt::format("{}--{} ", option.name == "output" ? "-o, " : "", option.name);
      text += fmt::format(".TP\n\\fB{}\\fI{}\\fR\n{}\n", roff(flag), roff(option.value_name), roff(option.help));
    }
  }
  return text +
         ".SH EXIT STATUS\n0 if it fits or agrees, 1 if it does not, 2 for bad input, and 3 where no GPU can be "
         "used.\n";
}

std::string bash_completion() {
  Names names;
  std::string cases;
  for (const Command& command : commands::all_commands()) {
    names.push_back(command.name);
    Names flags = {"--help"};
    std::string operands;
    for (const Option& option : command.options) {
      if (option.is_operand()) {
        operands += words_for(option);
        continue;
      }
      flags.push_back("--" + option.name);
      if (option.kind != Option::Kind::toggle)
        cases += fmt::format("    '{} --{}') words='{}' ;;\n", command.name, option.name, words_for(option));
    }
    cases += fmt::format("    '{} '*) [[ $word == -* ]] && words='{}' || words='{}' ;;\n", command.name,
                         join(flags, " "), operands);
  }
  return fmt::format(R"(_vramplan() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=''
  if ((COMP_CWORD == 1)); then
    mapfile -t COMPREPLY < <(compgen -W '{} --help --version' -- "$word")
    return
  fi
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}}" in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word"; [[ $word == -* || $3 == --format ]] || compgen -f -- "$word")
}}
complete -o filenames -F _vramplan vramplan
)",
                     join(names, " "), cases);
}

std::string zsh_argument(const Option& option) {
  const std::string words = words_for(option);
  const std::string action = words.empty() ? "_files" : fmt::format("{{compadd {}; _files}}", words);
  const std::string value = fmt::format(":{}:{}", escaped(option.value_name, ":"), action);
  if (option.is_operand()) return (option.kind == Option::Kind::operand ? ":" : "*") + value;
  return fmt::format("{}--{}[{}]{}", option.kind == Option::Kind::many ? "*" : "", option.name,
                     escaped(option.help, "[]:\\"), option.kind == Option::Kind::toggle ? "" : value);
}

std::string zsh_completion() {
  std::string summaries;
  std::string cases;
  for (const Command& command : commands::all_commands()) {
    summaries += fmt::format("    {}\n", shell_word(command.name + ":" + command.summary));
    cases += fmt::format("  {}) _arguments -S", command.name);
    for (const Option& option : command.options) cases += " \\\n    " + shell_word(zsh_argument(option));
    cases += " ;;\n";
  }
  return fmt::format(R"(#compdef vramplan
if ((CURRENT == 2)); then
  local -a summaries=(
{}  )
  _describe command summaries
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     summaries, cases);
}

bool save(const char* path, const std::string& text) {
  return static_cast<bool>(std::ofstream(path) << text << std::flush);
}

}  // namespace
}  // namespace vramplan

int main(int argc, char** argv) {
  using namespace vramplan;
  return argc == 4 && save(argv[1], man_page()) && save(argv[2], bash_completion()) && save(argv[3], zsh_completion())
             ? 0
             : 1;
}
