// Joins the watcher to decoding, drawing and HTTP.
#include "core/json.hpp"
#include "firesight/chat.hpp"
#include "firesight/draw.hpp"
#include "firesight/http.hpp"
#include "firesight/image_io.hpp"
#include "pipeline/watching/sources.hpp"

namespace firesight {
namespace {

constexpr int kEvidenceSide = 1600;

Receipt to_receipt(const HttpResponse& response) {
  const int status = response.status;
  if (status / 100 == 2) return {};
  // The rest is about the receiver or its address, which someone may put right.
  const bool this_message = status == 400 || status == 409 || status == 413 || status == 422;
  return {this_message ? Receipt::Kind::kRefused : Receipt::Kind::kLater,
          fmt::format("the receiver answered HTTP {}", status),
          response.retry_after_seconds.value_or(0)};
}

}  // namespace

AlertSink webhook(const WebhookConfig& config) {
  return {config.name, [config](const Message& message, const std::stop_token& stop) {
            std::vector<std::string> headers{"Idempotency-Key: " + message.id};
            if (!config.token.empty()) headers.push_back("Authorization: Bearer " + config.token);
            const auto post = [&](const std::string& body) {
              return http_post(config.url, body, headers, {config.timeout_seconds, stop});
            };
            if (config.picture && !message.jpeg.empty()) {
              Json body = parse_json(message.json);
              body["picture"] = *jpeg_data_url(message.jpeg);
              const HttpResponse response = post(dump_json(body));
              if (response.status != 413) return to_receipt(response);  // else it is too large
            }
            return to_receipt(post(message.json));
          }};
}

Receipt try_webhook(const WebhookConfig& config) {
  Message message = test_message();
  message.jpeg =
      encode_thumbnail(render_scene(kSceneSize, 0, /*smoke=*/false).image, kEvidenceSide);
  try {
    return webhook(config).send(message, {});
  } catch (const Error& error) {
    return {Receipt::Kind::kLater, error.what()};
  }
}

std::unique_ptr<Watcher> make_watcher(std::shared_ptr<const Detector> detector,
                                      const WatchConfig& config) {
  std::vector<Camera> cameras;
  for (const auto& [camera, source] : config.cameras)
    cameras.emplace_back(camera).source = open_source(source, camera);
  WatchServices services;
  std::ranges::transform(config.webhooks, std::back_inserter(services.sinks), webhook);
  services.evidence = [detector](const ImageView& frame, Detections boxes) {
    // Outside the box, so that the line does not hide a small plume.
    const float margin = 0.006F * frame.size.bounds().x2;
    for (auto& [box, score, label] : boxes)
      box = {box.x1 - margin, box.y1 - margin, box.x2 + margin, box.y2 + margin};
    Image canvas(frame);
    draw(canvas, boxes, detector->class_names());
    return encode_thumbnail(canvas, kEvidenceSide);
  };
  if (const auto& opinion = config.second_opinion) {
    const Endpoint endpoint{.url = opinion->url,
                            .model = opinion->model,
                            .api_key = opinion->api_key,
                            .timeout_seconds = opinion->timeout_seconds,
                            .retries = 2};
    services.second_opinion = [endpoint, question = opinion->question](
                                  std::string_view jpeg, const std::stop_token& stop) {
      return ask_about_jpeg(endpoint, question, jpeg, stop);
    };
  }
  return std::make_unique<Watcher>(std::move(detector), std::move(cameras), config.options,
                                   std::move(services));
}

}  // namespace firesight
