// Tells the shells of a mesh apart by the order of its file.
#pragma once

#include "sim/geometry/shells.hpp"

namespace spillway {

// Exporters write one shell after another. Only that order tells a space that touching shells
// surround from a shell of its own. If every facet is in a run of the file that is one closed
// shell, this returns labels as `Shells` has them, for those shells alone. Otherwise it returns
// none.
std::vector<Shells::Label> label_listed_shells(const WeldedMesh& mesh);

}  // namespace spillway
