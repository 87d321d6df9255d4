/// What came of one request to a language model.
#pragma once

#include <string>

namespace firesight {

struct Reply {
  std::string text{};           ///< As the model wrote it, or its refusal.
  std::string reasoning{};      ///< Where the server gives it apart from the text.
  std::string finish_reason{};  ///< "stop", "length", "content_filter", ...
  std::string model{};          ///< As the server names it.
  std::string error{};          ///< Why no reply came; empty if one did.

  [[nodiscard]] bool failed() const { return !error.empty(); }
  [[nodiscard]] bool truncated() const { return finish_reason == "length"; }
};

}  // namespace firesight
