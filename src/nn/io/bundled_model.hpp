#pragma once

#include <string_view>

namespace firesight {

/// models/smoke.safetensors. It lives inside the library, so there is no file to find or lose.
std::string_view bundled_model_bytes();

}  // namespace firesight
