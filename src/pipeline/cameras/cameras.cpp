// Joins the watcher to decoding, drawing and a language model.
#include "firesight/media/draw.hpp"
#include "firesight/media/image_io.hpp"
#include "firesight/net/chat.hpp"
#include "pipeline/cameras/frame_sources.hpp"

namespace firesight {
namespace {

constexpr int kPictureSide = 1600;

}  // namespace

std::unique_ptr<Watcher> make_watcher(std::shared_ptr<const Detector> detector,
                                      const WatchConfig& config) {
  std::vector<Camera> cameras;
  for (const auto& [camera, source] : config.cameras) {
    cameras.emplace_back(camera).source = open_source(source, camera);
    cameras.back().read_picture = read_view_picture;
  }
  WatchServices services;
  std::ranges::transform(config.webhooks, std::back_inserter(services.sinks), webhook);
  services.evidence = [detector](const ImageView& frame, Detections boxes) {
    // Outside the box, so that the line does not hide a small plume.
    const float margin = 0.006F * frame.size.bounds().x2;
    for (auto& [box, score, label] : boxes)
      box = {box.x1 - margin, box.y1 - margin, box.x2 + margin, box.y2 + margin};
    Image canvas(frame);
    draw(canvas, boxes, detector->class_names());
    return encode_thumbnail(canvas, kPictureSide);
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
