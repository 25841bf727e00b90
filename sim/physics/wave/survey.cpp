#include "sim/physics/wave/survey.hpp"

#include "sim/model/survey.hpp"
#include "sim/physics/wave/shot_model.hpp"

namespace spillway::wave {
namespace {

// The items that lie lowest and highest along each axis. Whatever holds for a face holds first for
// one of them, so a shot is checked in a time that does not grow with its receivers.
template <class Position>
std::vector<std::size_t> outermost(std::size_t count, const Position& position) {
  std::vector<std::size_t> found(6);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (position(i)[axis] < position(found[2 * axis])[axis]) found[2 * axis] = i;
      if (position(i)[axis] > position(found[2 * axis + 1])[axis]) found[2 * axis + 1] = i;
    }
  }
  return found;
}

Setting checked_table(const Deck& deck) {
  Setting survey = deck["survey"].allow({"shots", "aperture"});
  if (deck["source"].items().empty())
    throw deck["source"].error("is missing; a survey moves a [[source]] to each shot, so add one");
  if (!deck["receivers"])
    throw deck["receivers"].error("is missing, so the survey would record nothing; add the table");
  for (const char* table : {"probe", "view"}) {
    if (!survey["aperture"] || deck[table].items().empty()) continue;
    throw deck[table].error(
        "may lie outside the part that survey.aperture keeps; remove one of the two. Receivers and "
        "snapshots work with an aperture");
  }
  return survey;
}

class ShotSurvey final : public Survey {
 public:
  ShotSurvey(const Deck& deck, const Grid& grid)
      : table_(checked_table(deck)["shots"], grid.cells, grid.centre(0, 0, 0)),
        listed_(read_sources(deck["source"], shots().front())),
        first_(deck, grid, sources_of(0)),
        spread_(std::make_shared<const Spread>(deck, first_, shots())),
        outer_sources_(outermost(listed_.size(), [&](auto i) { return listed_[i].position; })),
        outer_receivers_(
            outermost(spread_->count(), [&](auto i) { return spread_->table.positions()[i]; })) {
    if (const Setting aperture = deck["survey"]["aperture"]) aperture_ = aperture.non_negative();
    if (std::ssize(shots()) * spread_->count() > segy::max_traces) {
      throw deck["survey"]["shots"].error(
          "gives {} traces, but SEG-Y counts to {}; split the survey",
          format_count(std::ssize(shots()) * spread_->count()), format_count(segy::max_traces));
    }
    for (int shot = 0; shot < std::ssize(shots()); ++shot) check(shot);
  }

  [[nodiscard]] Outline outline() const override {
    Index bytes = 0;
    for (const FieldFile* file : files()) bytes += file->whole_bytes();
    return {.shots = static_cast<int>(shots().size()),
            .traces_per_shot = spread_->count(),
            .bytes_per_shot = spread_->count() * segy::trace_bytes(spread_->samples),
            .cells = first_.padded.model().in_users_axes().cells,
            .starts_at_rest = first_.initial_peak == 0,
            .cuts_model = aperture_.has_value(),
            .model_bytes = bytes};
  }

  void keep_model() override {
    for (FieldFile* file : files()) file->keep_planes();
  }

  void build(int shot, Model& empty) const override {
    build_shot(shot_at(shot), spread_, shot, empty);
  }

  [[nodiscard]] std::string file_header() const override {
    return spread_->format.file_header(spread_->samples);
  }
  [[nodiscard]] std::string traces_of(const Model& shot) const override {
    return receivers_of(shot).traces();
  }

  static const Receivers& receivers_of(const Model& shot) {
    return dynamic_cast<const Receivers&>(*shot.diagnostics.front());
  }

  [[nodiscard]] Shot shot_at(int shot) const { return first_.with(sources_of(shot), window(shot)); }

  [[nodiscard]] int largest() const {
    int found = 0;
    Index most = 0;
    for (int shot = 0; shot < std::ssize(shots()); ++shot) {
      if (const Index cells = window(shot).extent().volume(); cells > most)
        found = shot, most = cells;
    }
    return found;
  }

 private:
  [[nodiscard]] const std::vector<Point>& shots() const { return table_.positions(); }

  [[nodiscard]] std::vector<FieldFile*> files() const {
    std::vector<FieldFile*> all{first_.speed.file(), first_.pressure.file(),
                                first_.has_density() ? first_.density.file() : nullptr};
    std::erase(all, nullptr);
    return all;
  }

  [[nodiscard]] Point source_position(int shot, std::size_t source) const {
    Point point = shots()[shot];
    for (int axis = 0; axis < 3; ++axis)
      point[axis] += listed_[source].position[axis] - listed_.front().position[axis];
    return point;
  }

  [[nodiscard]] std::string source_place(int shot, std::size_t source) const {
    return source == 0
               ? table_.place(shot)
               : fmt::format("{}, in the shot at {}", listed_[source].place, table_.place(shot));
  }

  [[nodiscard]] std::vector<Source> sources_of(int shot) const {
    std::vector<Source> sources = listed_;
    for (std::size_t i = 0; i < sources.size(); ++i)
      sources[i].position = source_position(shot, i), sources[i].place = source_place(shot, i);
    return sources;
  }

  void check(int shot) const {
    for (const std::size_t i : outer_sources_) {
      require_source_position(first_.padded, source_position(shot, i),
                              [&] { return source_place(shot, i); });
    }
    for (const std::size_t row : outer_receivers_) {
      first_.padded.require_inside(spread_->position(row, shots()[shot]), [&] {
        return spread_->is_relative ? fmt::format("{}, in the shot at {}",
                                                  spread_->table.place(row), table_.place(shot))
                                    : spread_->table.place(row);
      });
    }
  }

  // The samples of the model that a shot keeps. Its width does not depend on where a shot lies
  // between samples, so that shots with one spread can share their arrays.
  [[nodiscard]] Box window(int shot) const {
    const Grid& model = first_.padded.model();
    Box box = Box::whole(model.cells);
    for (const int axis : {model.axes(0), model.axes(1)}) {
      if (!aperture_ || model.cells[axis] == 1 || first_.padded.bounds().is_periodic(axis))
        continue;
      ValueRange span;
      const auto include = [&](const Point& at) { span.include({at[axis], at[axis]}); };
      for (const std::size_t i : outer_sources_) include(source_position(shot, i));
      for (const std::size_t row : outer_receivers_) include(spread_->position(row, shots()[shot]));
      const double spacing = model.spacing[axis], count = model.cells[axis];
      const double first =
          std::floor((span.least - *aperture_ - model.centre(axis, 0)) / spacing + 1e-6);
      const double width =
          std::ceil((span.most - span.least + 2 * *aperture_) / spacing - 1e-6) + 2;
      box.low[axis] = static_cast<int>(std::clamp(first, 0.0, count - 1));
      box.high[axis] =
          static_cast<int>(std::isinf(width) ? count : std::clamp(first + width, 1.0, count));
    }
    return box;
  }

  PositionTable table_;
  std::vector<Source> listed_;  // Where the deck has them.
  Shot first_;                  // In the whole model.
  std::shared_ptr<const Spread> spread_;
  std::vector<std::size_t> outer_sources_, outer_receivers_;
  std::optional<double> aperture_;
};

}  // namespace

void build_survey(const Deck& deck, const Grid& grid, Model& model) {
  const auto survey = std::make_shared<ShotSurvey>(deck, grid);
  const Survey::Outline outline = survey->outline();
  const int largest = survey->largest();
  model.facts.push_back(
      {"survey", fmt::format("{} shot{}; traces.sgy takes {}", format_count(outline.shots),
                             outline.shots == 1 ? "" : "s",
                             format_bytes(outline.shots * outline.bytes_per_shot))});
  if (outline.cuts_model) {
    model.facts.push_back(
        {"aperture",
         fmt::format("the grid above is that of shot {}, the largest, out of {} x {} x {}",
                     largest + 1, outline.cells.x, outline.cells.y, outline.cells.z)});
    model.overhead.host_bytes += outline.model_bytes;
  }
  model.add_facts(survey->shot_at(largest).facts());
  survey->build(largest, model);
  ShotSurvey::receivers_of(model).check(deck["receivers"]["file"]);
  model.overhead.runs = outline.shots;
  model.survey = survey;
}

}  // namespace spillway::wave
