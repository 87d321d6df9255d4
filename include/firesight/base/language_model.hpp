/// A multimodal language model as the scene tools see it. `connect` in scene/pipeline.hpp makes one
/// from a chat endpoint.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>

namespace firesight {

struct ChatRequest {
  std::string text{};
  std::shared_ptr<const std::string> image{};  ///< From `jpeg_data_url`, or null.
  std::string schema{};                        ///< A JSON Schema for the reply, or empty.
  int max_tokens = 512;
};

struct Reply {
  std::string text{};           ///< As the model wrote it, or its refusal.
  std::string reasoning{};      ///< Where the server gives it apart from the text.
  std::string finish_reason{};  ///< "stop", "length", "content_filter", ...
  std::string model{};          ///< As the server names it.
  std::string error{};          ///< Why no reply came; empty if one did.

  [[nodiscard]] bool failed() const { return !error.empty(); }
  [[nodiscard]] bool truncated() const { return finish_reason == "length"; }
};

/// Each request in flight takes three file descriptors, of the 1,024 that a process usually gets.
inline constexpr int kMaxConcurrency = 256;

/// Both functions are called from many threads at once.
struct LanguageModel {
  std::string name;
  std::string settings;  ///< Whatever else changes its replies. A run resumes only with the same.
  int concurrency = 1;   ///< How many requests are kept in flight.
  /// A picture file, ready for a request. An Error fails the requests about that picture.
  std::function<std::shared_ptr<const std::string>(const std::filesystem::path&)> encode;
  /// An exception ends the run.
  std::function<Reply(const ChatRequest&, const std::stop_token&)> ask;
};

}  // namespace firesight
