#include "sim/app/json_console.hpp"

#include <cstdio>
#include <nlohmann/json.hpp>

#include "sim/app/console.hpp"
#include "sim/model/roles.hpp"

namespace spillway {
namespace {

constexpr double seconds_between_progress = 0.1;

std::string event_line(const Json& event) {
  return event.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

void JsonConsole::say(const std::string& line) {
  send(event_line({{"event", "note"}, {"text", line}}));
}

void JsonConsole::state(const Fact& fact) {
  if (fact.is_warning()) return send(event_line({{"event", "warning"}, {"text", fact.text}}));
  send(event_line({{"event", "fact"}, {"label", fact.label}, {"text", fact.text}}));
}

void JsonConsole::show(const Progress& progress) { show(text_of(progress), share_done(progress)); }

void JsonConsole::show(const std::string& activity, double fraction) {
  if (age_.seconds() < next_progress_) return;
  next_progress_ = age_.seconds() + seconds_between_progress;
  send(event_line({{"event", "progress"}, {"share", fraction}, {"text", activity}}));
}

void JsonConsole::send(const std::string& line) const {
  if (!speaks_) return;
  std::fputs(line.c_str(), stdout);
  std::fflush(stdout);
}

}  // namespace spillway
