// The [boundary] table, whose form all solvers share.
#pragma once

#include "io/deck/deck.hpp"

namespace spillway {

// The index of the face that a step along an axis leads towards.
constexpr int face_towards(int axis, int step) { return 2 * axis + (step > 0 ? 1 : 0); }

struct FaceSetting {
  std::string type;
  Setting setting;  // The key that set this face.
  std::optional<Setting> value;

  [[nodiscard]] bool is_periodic() const { return type == "periodic"; }
};

// The low face and then the high face of x, y and z.
class FaceSettings {
 public:
  // The first of `types` is the default. Refuses a periodic face whose opposite is not. A face's
  // table may have `own_keys` too, which the solver reads.
  FaceSettings(const Setting& table, const WordList& types, WordList own_keys = {});

  // For the faces of an axis that the deck leaves out.
  void change_default(int axis, const std::string& type);

  [[nodiscard]] const FaceSetting& at(int axis, int side) const {
    return faces_.at(2 * axis + side);
  }
  [[nodiscard]] std::array<bool, 3> periodic() const;
  [[nodiscard]] bool has(const std::string& type) const;

  // "x periodic; y wall to moving wall; ..."
  [[nodiscard]] std::string describe() const;

 private:
  std::vector<FaceSetting> faces_;
};

}  // namespace spillway
