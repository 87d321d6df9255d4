/// The JSON form of an architecture, as model files and checkpoints hold it: the fields that its
/// form uses.
#pragma once

#include "base/json.hpp"
#include "firesight/architecture.hpp"

namespace firesight {

void to_json(Json& json, const Architecture& architecture);
void from_json(const Json& json, Architecture& architecture);

}  // namespace firesight
