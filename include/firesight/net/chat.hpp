/// A client for the OpenAI-compatible chat API, as vLLM, llama.cpp and hosted services offer it.
/// Link `firesight::net`.
///
/// The key goes to the endpoint's host alone, as no redirect is followed, and is taken out of
/// every message and reply.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "firesight/base/language_model.hpp"
#include "firesight/export.hpp"

namespace firesight {

struct Endpoint {
  std::string url{};      ///< Such as "http://localhost:8080/v1". A bare host gets "/v1".
  std::string model{};    ///< The name that the server knows the model by.
  std::string api_key{};  ///< Empty for none.
  int max_tokens = 0;     ///< 0 leaves it to each request.
  std::optional<double> temperature{};  ///< Unset leaves the server's default, as SAFIRE does.
  std::string extra{};                  ///< A JSON object of more fields for each request.
  double timeout_seconds = 600;         ///< The longest silence in one try.
  int retries = 5;  ///< More tries after 408, 409, 429, 5xx, no answer or null content.
};

FIRESIGHT_API std::shared_ptr<const std::string> jpeg_data_url(std::string_view jpeg);

/// Any number of threads may ask at once. Each gets a connection, which stays open.
class FIRESIGHT_API ChatClient {
 public:
  /// Throws UsageError for a setting out of range.
  explicit ChatClient(const Endpoint& endpoint);
  ChatClient(const ChatClient&) = delete;
  ChatClient& operator=(const ChatClient&) = delete;
  ~ChatClient();

  /// Tries again after the wait that the server asks for, or else after 0.5 s, doubling to 8 s.
  /// What may be this request's own fault gives a reply with an `error`. Throws Error where no
  /// request can succeed, as with a wrong key, model or address, and when it is stopped.
  Reply ask(const ChatRequest& request, const std::stop_token& stop = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// The answer to one question about one picture, without the model's thinking. It has 8,192 tokens
/// unless `max_tokens` is set. Throws Error if none came, if it was cut off, or if it is stopped.
FIRESIGHT_API std::string ask_about_jpeg(const Endpoint& endpoint, std::string_view question,
                                         std::string_view jpeg, const std::stop_token& stop = {});

}  // namespace firesight
