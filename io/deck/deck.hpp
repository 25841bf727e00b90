// Input decks. Every value is checked as it is read, and every error names its file, line and key.
#pragma once

#include <filesystem>
#include <limits>
#include <memory>
#include <optional>

#include "io/base/deck_values.hpp"
#include "io/base/error.hpp"
#include "io/base/words.hpp"
#include "io/deck/expression.hpp"
#include "kernels/common/hd.hpp"

namespace spillway {

struct DeckData;

// One key of a deck, whether or not the deck gives it. Reading one that is absent is an error
// unless a fallback is passed.
class Setting {
 public:
  Setting operator[](std::string_view key) const;
  // The whole deck that this key belongs to.
  [[nodiscard]] Setting root() const;

  // Vectors, axes and formulas are returned in the engine's axes, and these convert them back.
  [[nodiscard]] const Axes& axes() const;

  explicit operator bool() const { return node_ != nullptr; }
  [[nodiscard]] bool is_table() const;
  [[nodiscard]] bool is_list() const;
  // Whether it was given with --set.
  [[nodiscard]] bool is_override() const { return node_ != nullptr && line_ == 0; }
  [[nodiscard]] const std::string& key() const { return key_; }

  // Refuses any other key in this table.
  const Setting& allow(const WordList& keys) const;  // NOLINT(modernize-use-nodiscard)

  // The keys of a table that the user names, in sorted order; none if it is absent.
  [[nodiscard]] WordList keys() const;

  // Accepts a value that other keys have overridden.
  void ignore() const;

  // A list's items; none if it is absent. `shape` describes a list that needs `count` of them.
  [[nodiscard]] std::vector<Setting> items() const;
  [[nodiscard]] std::vector<Setting> items(std::size_t count, std::string_view shape) const;
  // The keys of a vector's components, even if it is absent.
  [[nodiscard]] std::array<Setting, 3> components(std::string_view shape) const;

  [[nodiscard]] double number(std::optional<double> fallback = {}) const;
  [[nodiscard]] double positive(std::optional<double> fallback = {}) const;
  [[nodiscard]] double non_negative(std::optional<double> fallback = {}) const;
  [[nodiscard]] Index integer(Index least, Index most, std::optional<Index> fallback = {}) const;
  [[nodiscard]] Point vector(std::optional<Point> fallback = {}) const;
  // One positive number for all axes, or three.
  [[nodiscard]] Point lengths() const;
  [[nodiscard]] bool flag(bool fallback) const;
  [[nodiscard]] std::string text(const std::optional<std::string>& fallback = {}) const;
  // Text that fits on one line of a table.
  [[nodiscard]] std::string label() const;
  [[nodiscard]] Index bytes() const;
  [[nodiscard]] double duration() const;

  // The index of the word that was given, in any letter case.
  [[nodiscard]] int choice(const WordList& words, std::optional<int> fallback = {}) const;

  template <class Enum>
  [[nodiscard]] Enum choice_of(const WordList& words, Enum fallback) const {
    return static_cast<Enum>(choice(words, static_cast<int>(fallback)));
  }

  // A number or a formula of x, y, z and, if it is allowed, t.
  [[nodiscard]] Expression expression(std::optional<double> fallback = {},
                                      Timing timing = Timing::fixed) const;
  // A number or a formula of t alone.
  [[nodiscard]] Expression of_time(std::optional<double> fallback = {}) const;

  // For a solver that parses a formula itself: the deck's parameters, and what it has read.
  [[nodiscard]] const Parameters& parameters() const;
  void record_formula(std::string text, const Parameters& used) const;

  // Relative to the deck, or to the working directory if it came from --set.
  [[nodiscard]] std::filesystem::path input_path() const;
  // The same, for a file that must exist.
  [[nodiscard]] std::filesystem::path input_file() const;

  // Stores a checksum of the files that this key names among the deck's values, as KEY.content.
  void record_content(const std::string& checksum) const;

  // "deck.toml:12: fluid.viscosity"
  [[nodiscard]] std::string place() const;

  template <class... Args>
  [[nodiscard]] Error error(fmt::format_string<Args...> format, Args&&... args) const {
    return bad_input("{}: {}", place(), fmt::format(format, std::forward<Args>(args)...));
  }

  // Adds a warning about this key to the deck's. The plan and the run show them.
  template <class... Args>
  void warn(fmt::format_string<Args...> format, Args&&... args) const {
    add_warning(fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  friend class Deck;
  Setting(DeckData* deck, const void* node, std::string key, int line);

  void require(std::string_view what) const;
  void record(const std::string& value) const;
  void add_warning(const std::string& text) const;

  DeckData* deck_;
  const void* node_;  // A TOML node; opaque so that only the deck's own files compile the parser.
  std::string key_;
  int line_;  // Of the node, or else of the nearest table that exists.
};

class Deck {
 public:
  static constexpr Index max_bytes = 4 << 20;

  // Each override is "dotted.key=value".
  static Deck load(const std::filesystem::path& file, const std::vector<std::string>& overrides);
  static Deck parse(std::string_view text, const std::filesystem::path& file,
                    const std::vector<std::string>& overrides = {});

  // The same deck with more overrides, and nothing read yet.
  [[nodiscard]] Deck with(const WordList& assignments) const;

  // The values with which the run started, if it is being resumed. A solver whose defaults have
  // changed since then keeps to the earlier ones.
  void resume_from(std::optional<DeckValues> saved) const;
  [[nodiscard]] const std::optional<DeckValues>& started_with() const;

  // Before a solver reads the deck.
  void set_axes(Axes axes) const;

  [[nodiscard]] Setting root() const;
  Setting operator[](std::string_view key) const { return root()[key]; }

  // Refuses a value that nothing has read, and a parameter from --set that has no effect.
  void refuse_unused() const;

  // The deck as TOML, with the overrides applied.
  [[nodiscard]] std::string text() const;

  // Every value read so far, by key, with formulas evaluated and defaults filled in.
  [[nodiscard]] const DeckValues& values() const;

  // The keys read so far that name input files.
  [[nodiscard]] const std::map<std::string, Setting>& inputs() const;

  // What `Setting::warn` has been told so far.
  [[nodiscard]] const WordList& warnings() const;

 private:
  void read_parameters();

  std::shared_ptr<DeckData> data_;
};

}  // namespace spillway
