// The engine's one function in the browser: a command as JSON in, and its reports as JSON out.
#include <nlohmann/json.hpp>

#include "commands/call.hpp"

namespace vramplan::web {
namespace {

nlohmann::json answer_to(const nlohmann::json& asked) {
  commands::Call call{asked.at("command")};
  asked.at("options").get_to(call.options);
  asked.at("files").get_to(call.files);
  const commands::Outcome outcome = commands::call(call, {});
  if (outcome.error) return {{"error", outcome.error->description}};
  nlohmann::json answer = {{"remarks", outcome.remarks}, {"printed", outcome.printed}};
  for (const std::string& format : asked.at("formats").get<Names>()) answer[format] = commands::render(outcome, format);
  return answer;
}

}  // namespace

// The text lasts until the next call.
extern "C" const char* vramplan_call(const char* request) {
  static std::string reply;
  nlohmann::json answer;
  try {
    answer = answer_to(nlohmann::json::parse(request));
  } catch (const std::exception& error) {
    answer = {{"error", error.what()}};
  }
  reply = answer.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return reply.c_str();
}

}  // namespace vramplan::web
