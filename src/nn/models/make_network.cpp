// The network of each architecture.
#include "nn/models/detr.hpp"
#include "nn/models/faster_rcnn.hpp"
#include "nn/models/model_access.hpp"
#include "nn/models/retinanet.hpp"

namespace firesight {

std::unique_ptr<Network> make_network(const Architecture& architecture,
                                      const std::vector<std::string>& class_names, Weights weights,
                                      std::optional<at::Generator> generator) {
  Layers layers(std::move(weights), architecture.batch_norm_eps, std::move(generator));
  if (architecture.form == "detr") {
    return std::make_unique<Detr>(architecture, class_names, std::move(layers));
  }
  if (architecture.form == "faster-rcnn") {
    return std::make_unique<FasterRcnn>(architecture, std::ssize(class_names), std::move(layers));
  }
  return std::make_unique<RetinaNet>(architecture, std::ssize(class_names), std::move(layers));
}

}  // namespace firesight
