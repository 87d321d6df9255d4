// A sink that posts JSON.
#include "base/digest.hpp"
#include "base/json.hpp"
#include "firesight/base/secrets.hpp"
#include "firesight/media/draw.hpp"
#include "firesight/media/image_io.hpp"
#include "firesight/net/chat.hpp"
#include "firesight/net/http.hpp"
#include "firesight/pipeline/cameras.hpp"
#include "pipeline/cameras/frame_sources.hpp"

namespace firesight {
namespace {

constexpr int kParallelPosts = 16;
constexpr size_t kLongestExplanation = 300;

/// Its name; its address and token; and its address without login and query, which outlasts a new
/// password or token. The digests have 16 bits: enough to tell a file's webhooks apart, and too few
/// to find a secret by.
std::vector<std::string> identities_of(const WebhookConfig& config) {
  const auto short_digest = [](const std::string& text) { return digest(text).substr(0, 4); };
  std::string place = config.url.substr(0, config.url.find_first_of("?#"));
  place.erase(0, place.find("://") + 3);
  place.erase(0, place.rfind('@', place.find('/')) + 1);
  return {config.named ? config.name : "",
          short_digest(place) + short_digest(config.url + '\n' + config.token),
          short_digest(place)};
}

/// The start of an answer's body, as one line.
std::string explanation(const std::string& body) {
  std::string line;
  for (const char c : remove_secrets(body)) {
    const bool blank = static_cast<unsigned char>(c) <= ' ';
    if (!blank || !line.ends_with(' ')) line += blank ? ' ' : c;
  }
  return printable(trim(line), kLongestExplanation);
}

Receipt to_receipt(const HttpResponse& response) {
  const int status = response.status;
  if (status / 100 == 2) return {};
  // The rest is about the receiver or its address, which someone may put right.
  const bool this_message = status == 400 || status == 409 || status == 413 || status == 422;
  const std::string said = explanation(response.body);
  return {this_message ? Receipt::Kind::kRefused : Receipt::Kind::kLater,
          fmt::format("the receiver answered HTTP {}{}{}", status, said.empty() ? "" : ": ", said),
          response.retry_after_seconds.value_or(0)};
}

Receipt post(const WebhookConfig& config, const Message& message, const std::stop_token& stop) {
  add_secret(config.token);
  add_secret_path(config.url);
  std::vector<std::string> headers{"Idempotency-Key: " + message.id};
  if (!config.token.empty()) headers.push_back("Authorization: Bearer " + config.token);
  std::string body = message.json;
  if (config.picture && !message.jpeg.empty()) {
    Json json = parse_json(body);
    json["picture"] = *jpeg_data_url(message.jpeg);
    body = dump_json(json);
  }
  return to_receipt(http_post(config.url, body, headers, {config.timeout_seconds, stop}));
}

}  // namespace

AlertSink webhook(const WebhookConfig& config) {
  return {config.name, std::bind_front(post, config), identities_of(config), kParallelPosts};
}

Receipt try_webhook(const WebhookConfig& config) {
  const Message bare = test_message();
  Message pictured = bare;
  pictured.jpeg =
      encode_thumbnail(render_scene(kSceneSize, 0, /*smoke=*/false).image, kSceneSize.width);
  try {
    Receipt receipt = post(config, pictured, {});
    if (receipt.kind != Receipt::Kind::kTaken && config.picture &&
        post(config, bare, {}).kind == Receipt::Kind::kTaken) {
      receipt.kind = Receipt::Kind::kTaken;
    }
    return receipt;
  } catch (const Error& error) {
    return {Receipt::Kind::kLater, remove_secrets(error.what())};
  }
}

}  // namespace firesight
