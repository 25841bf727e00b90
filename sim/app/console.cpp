#include "sim/app/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>

#include "io/base/quantities.hpp"

namespace spillway {
namespace {

constexpr double bar_seconds = 0.1, first_line_seconds = 2, most_line_seconds = 60;

// Output that nobody reads any more must not end the run.
void put(std::FILE* stream, const std::string& text) {
  std::fputs(text.c_str(), stream);
  std::fflush(stream);
}

std::size_t terminal_width() {
  winsize size{};
  return ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 100;
}

}  // namespace

// mpirun gives its ranks a terminal even when its own output goes to a file.
Console::Console(const MpiCommunicator& comm)
    : speaks_(comm.is_root()),
      on_terminal_(::isatty(STDOUT_FILENO) != 0 && !comm.was_launched()),
      next_draw_(on_terminal_ ? 0 : first_line_seconds) {}

void Console::clear_bar() {
  if (std::exchange(bar_shown_, false)) put(stdout, "\r\033[K");
}

void Console::say(const std::string& line) {
  clear_bar();
  if (speaks_) put(stdout, line + "\n");
}

void Console::state(const Fact& fact) {
  if (!fact.is_warning()) return say(fmt::format("{:<14}{}", fact.label, fact.text));
  clear_bar();
  if (speaks_) put(stderr, "warning: " + fact.text + "\n");
}

void Console::list(const Facts& facts) {
  for (const Fact& fact : facts) state(fact);
}

std::string text_of(const Progress& progress) {
  std::string text = "step " + format_count(progress.step);
  const bool has_end = progress.last_step != never;
  const char* about = progress.end_is_estimate ? "about " : "";
  if (has_end && !progress.end_is_estimate) text += " of " + format_count(progress.last_step);
  text += fmt::format(", {} MLUPS", format_count(std::llround(progress.mlups)));
  if (has_end && progress.steps_per_second > 0) {
    const auto left = static_cast<double>(progress.last_step - progress.step);
    text += fmt::format(", {}{} left", about, format_duration(left / progress.steps_per_second));
  }
  if (!progress.status.empty()) text += ", " + progress.status;
  return text;
}

double share_done(const Progress& progress) {
  const auto steps = static_cast<double>(std::max<Index>(progress.last_step, 1));
  return progress.share_done.value_or(static_cast<double>(progress.step) / steps);
}

void Console::show(const Progress& progress) { draw(share_done(progress), text_of(progress)); }

void Console::show(const std::string& activity, double fraction) { draw(fraction, activity); }

void Console::draw(double fraction, const std::string& text) {
  const double now = age_.seconds();
  if (!speaks_ || now < next_draw_) return;
  const std::string percent = fmt::format("{:3.0f} %", 100 * fraction);
  if (!on_terminal_) {
    next_draw_ = now + std::clamp(now / 4, first_line_seconds, most_line_seconds);
    put(stdout, percent + "  " + text + "\n");
    return;
  }
  constexpr int width = 20;
  next_draw_ = now + bar_seconds;
  const std::string filled(std::clamp(static_cast<int>(fraction * width), 0, width), '#');
  const std::string line = fmt::format("[{:.<{}}] {}  {}", filled, width, percent, text);
  put(stdout, "\r" + line.substr(0, terminal_width() - 1) + "\033[K");
  bar_shown_ = true;
}

}  // namespace spillway
