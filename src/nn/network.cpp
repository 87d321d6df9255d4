#include "nn/network.hpp"

#include "nn/input.hpp"
#include "nn/onednn.hpp"
#include "nn/resnet.hpp"
#include "nn/retinanet.hpp"

namespace firesight {

void Network::prepare_for_inference(bool int8) {
  int8_ = int8;
  for (Conv& conv : layers_.convs()) {
    Folded folded = conv.folded();
    if (int8) {
      conv.kernel = onednn::int8_kernel(conv.spec, folded, conv.range.value());
    } else if (device().is_cpu() && onednn::has_float()) {
      conv.kernel = onednn::float_kernel(conv.spec, folded);
    } else {
      folded.weight = folded.weight.contiguous(at::MemoryFormat::ChannelsLast);
      conv.kernel = plain_kernel(conv.spec, folded);
    }
  }
}

Activation Network::input(std::span<const ImageView> images, at::ScalarType type) const {
  return int8_ ? pixel_input(images.front(), kStemPadding) : float_input(images, device(), type);
}

std::unique_ptr<Network> make_network(const Architecture& architecture, int64_t classes,
                                      Weights weights, std::optional<at::Generator> generator) {
  return std::make_unique<RetinaNet>(
      architecture, classes,
      Layers(std::move(weights), architecture.batch_norm_eps, std::move(generator)));
}

}  // namespace firesight
