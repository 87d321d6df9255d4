#include "firesight/net/chat.hpp"

#include <atomic>
#include <mutex>
#include <random>

#include "base/random.hpp"
#include "base/reasoning.hpp"
#include "base/text.hpp"
#include "base/wait.hpp"
#include "firesight/base/secrets.hpp"
#include "firesight/net/http.hpp"
#include "net/chat_protocol.hpp"

namespace firesight {
namespace {

constexpr double kFirstWait = 0.5, kLongestWait = 8, kLongestAskedWait = 120;
constexpr size_t kLongestMessage = 400;
constexpr int kTokensWithThinking = 8192;
/// A shorter key is a placeholder, such as "EMPTY", and may be a word of a reply.
constexpr size_t kShortestSecret = 8;

bool mentions(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](auto phrase) { return text.find(phrase) != text.npos; });
}

/// What a refusal means for all requests, if it is not about this one alone.
std::string_view lasting_cause(const HttpResponse& response, bool has_key) {
  const int status = response.status;
  const std::string body = lower(response.body.substr(0, 4096));
  if (status / 100 == 3) return "redirects are not followed, so give the final URL";
  if (status / 100 == 4 && mentions(body, {"moderation", "content_filter", "content_policy"}))
    return {};
  if (status == 401 || status == 403 || (status == 400 && mentions(body, {"api key", "api_key"})))
    return has_key ? "the key was refused" : "the server wants a key, and none was given";
  if (status == 402 || mentions(body, {"insufficient_quota"})) return "the account has no credit";
  if (status == 404 || status == 405 ||
      (status / 100 == 4 && mentions(body, {"model"}) &&
       mentions(body, {"not found", "not_found", "not exist", "invalid model", "valid model",
                       "unknown model"})))
    return "the model's name or the URL is wrong";
  if (mentions(body, {"image input is not supported", "not a multimodal model"}))
    return "the model cannot see pictures";
  if (response.retry_after_seconds > kLongestAskedWait)
    return "the server asks for a wait of more than two minutes";
  return {};
}

bool is_passing(int status) {
  return status == 408 || status == 409 || status == 429 || status >= 500;
}

/// With a random part, so that requests that failed together do not return together.
double backoff(int tries) {
  return std::min(kLongestWait, std::ldexp(kFirstWait, tries)) *
         Random(std::random_device()()).uniform(0.75, 1);
}

/// One try, and whether to make another.
struct Attempt {
  Reply reply{};
  bool again = false;
  std::optional<double> wait{};
  bool unreachable = false;
};

}  // namespace

class ChatClient::State {
 public:
  explicit State(const Endpoint& endpoint)
      : endpoint_(endpoint),
        url_(completions_url(trim(endpoint.url))),
        key_(trim(endpoint.api_key)),
        fields_(shared_fields(endpoint)) {
    add_secret(key_);
    add_secrets_of(url_);
    if (!key_.empty()) headers_.push_back("Authorization: Bearer " + key_);
  }

  Reply ask(ChatRequest request, const std::stop_token& stop) {
    if (endpoint_.max_tokens > 0) request.max_tokens = endpoint_.max_tokens;
    for (int tries = 0;; ++tries) {
      Attempt attempt = try_once(request, stop);
      if (stop.stop_requested() && attempt.reply.failed()) fail("the request was cancelled");
      if (!attempt.again) return std::move(attempt.reply);
      // An address that never answered is more likely wrong than busy.
      if (!reached_ && tries >= std::min(endpoint_.retries, 1) && attempt.unreachable)
        fail("{}: {}", redact(url_), attempt.reply.error);
      if (tries >= endpoint_.retries) return std::move(attempt.reply);
      wait_seconds(attempt.wait > 0 ? *attempt.wait : backoff(tries), stop);
    }
  }

 private:
  Attempt try_once(const ChatRequest& request, const std::stop_token& stop) {
    const bool new_name = new_name_;
    HttpResponse response;
    try {
      response = post(
          request_body(fields_, new_name ? "max_completion_tokens" : "max_tokens", request), stop);
      reached_ = true;
      if (response.status / 100 == 2) return {hide_key(read_completion(response.body))};
    } catch (const UsageError&) {
      throw;
    } catch (const Unreachable& error) {
      return {.reply = {.error = error.what()}, .again = true, .unreachable = true};
    } catch (const Error& error) {
      return {{.error = shown(error.what())}, true};
    }
    // OpenAI's reasoning models refuse the older name, and some servers know no other.
    if (response.status == 400 && !new_name &&
        mentions(response.body, {"'max_completion_tokens' instead"})) {
      new_name_ = true;
      return try_once(request, stop);
    }
    const std::string words = shown(read_complaint(response.body));
    const std::string error =
        fmt::format("HTTP {}{}{}", response.status, words.empty() ? "" : ": ", words);
    if (const std::string_view cause = lasting_cause(response, !key_.empty()); !cause.empty())
      fail("{} at {}: {} ({})", endpoint_.model, redact(url_), cause, error);
    return {{.error = error}, is_passing(response.status), response.retry_after_seconds};
  }

  HttpResponse post(std::string_view body, const std::stop_token& stop) {
    std::unique_ptr<HttpConnection> connection;
    if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
      connection = std::move(idle_.back());
      idle_.pop_back();
    }
    if (!connection) connection = std::make_unique<HttpConnection>();
    HttpResponse response =
        connection->post(url_, body, headers_, {endpoint_.timeout_seconds, stop});
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(connection));
    return response;
  }

  [[nodiscard]] static std::string shown(std::string_view text) {
    return printable(remove_secrets(text), kLongestMessage);
  }

  [[nodiscard]] Reply hide_key(Reply reply) const {
    if (key_.size() < kShortestSecret) return reply;
    for (std::string* text : {&reply.text, &reply.reasoning, &reply.finish_reason, &reply.model})
      *text = remove_secrets(*text);
    return reply;
  }

  Endpoint endpoint_;
  std::string url_, key_, fields_;
  std::vector<std::string> headers_;
  std::atomic<bool> reached_ = false, new_name_ = false;
  std::mutex mutex_;
  std::vector<std::unique_ptr<HttpConnection>> idle_;
};

ChatClient::ChatClient(const Endpoint& endpoint) {
  if (!is_http_url(trim(endpoint.url)))
    fail<UsageError>("the endpoint must be a URL such as http://localhost:8080/v1");
  if (endpoint.model.empty()) fail<UsageError>("name the model that the endpoint serves");
  check_range("max_tokens", endpoint.max_tokens, 0, 1e6);
  check_range("temperature", endpoint.temperature.value_or(0), 0, 2);
  check_range("timeout_seconds", endpoint.timeout_seconds, 0.01, 86400);
  check_range("retries", endpoint.retries, 0, 100);
  state_ = std::make_unique<State>(endpoint);
}

ChatClient::~ChatClient() = default;

Reply ChatClient::ask(const ChatRequest& request, const std::stop_token& stop) {
  return state_->ask(request, stop);
}

std::string ask_about_jpeg(const Endpoint& endpoint, std::string_view question,
                           std::string_view jpeg, const std::stop_token& stop) {
  ChatClient client(endpoint);
  ChatRequest request{std::string(question), jpeg_data_url(jpeg), {}, kTokensWithThinking};
  Reply reply = client.ask(request, stop);
  // A server may refuse a limit that is beyond its model's context.
  if (endpoint.max_tokens == 0 &&
      (reply.error.starts_with("HTTP 400") || reply.error.starts_with("HTTP 422"))) {
    request.max_tokens = ChatRequest().max_tokens;
    reply = client.ask(request, stop);
  }
  if (reply.failed()) fail("{}: {}", redact(endpoint.url), reply.error);
  if (reply.truncated()) {
    fail(
        "the model had not finished after {} tokens; ask for a short answer, or use a model that "
        "thinks less",
        endpoint.max_tokens > 0 ? endpoint.max_tokens : request.max_tokens);
  }
  std::string answer = answer_of(reply);
  if (answer.empty()) fail("the model's reply holds no answer");
  return answer;
}

}  // namespace firesight
