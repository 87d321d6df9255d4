#include "nn/layers/network.hpp"

#include "base/fail.hpp"
#include "nn/kernels/input.hpp"
#include "nn/layers/resnet.hpp"

namespace firesight {

std::vector<ImageView> Batch::images() const {
  std::vector<ImageView> views;
  std::ranges::transform(examples, std::back_inserter(views), &Example::image);
  return views;
}

void Network::prepare_for_inference(at::ScalarType type, bool int8) {
  type_ = type;
  int8_ = int8;
  for (Conv& conv : layers_.convs()) conv.freeze(type, int8);
}

Size Network::canvas(Size image) const {
  const int step = architecture_.form == "detr" ? 1 : 32;  // a pyramid's levels must nest
  return {(image.width + step - 1) / step * step, (image.height + step - 1) / step * step};
}

Size Network::canvas(std::span<const ImageView> images) const {
  Size largest;
  for (const ImageView& image : images) {
    largest.width = std::max(largest.width, image.size.width);
    largest.height = std::max(largest.height, image.size.height);
  }
  return canvas(largest);
}

Input Network::input(const ImageView& image, const std::optional<ImageView>& change) const {
  const Size size = canvas(image.size);
  Input result{int8_ ? pixel_input(image, size, kStemPadding)
                     : float_input({as_frames(image)}, size, device(), type_)};
  if (change) result.change = change_input({change}, size, device(), int8_ ? at::kByte : type_);
  return result;
}

Input Network::input(const Batch& batch) const {
  const std::vector<ImageView> images = batch.images();
  std::vector<at::Tensor> frames;
  std::ranges::transform(images, std::back_inserter(frames), as_frames);
  Input result{float_input(frames, canvas(images), device(), batch.type)};
  if (!architecture_.reference) return result;
  std::vector<std::optional<ImageView>> changes;
  std::vector<int> paired;
  for (const Example& example : batch.examples) {
    changes.push_back(example.change);
    paired.push_back(example.change ? 1 : 0);
  }
  result.change = change_input(changes, canvas(images), device(), batch.type);
  result.paired = at::tensor(paired).to(device(), at::kBool).view({-1, 1, 1, 1});
  return result;
}

Detections Network::postprocess(Detections found, Size image) const {
  for (Detection& detection : found) {
    check_score(detection.box.area());
    detection.box = intersection(detection.box, image.bounds());
  }
  std::erase_if(found, [](const Detection& detection) { return detection.box.area() <= 0; });
  const int limit = architecture_.form == "detr" ? architecture_.queries : kMaxBoxes;
  return nms(std::move(found), architecture_.nms_iou, limit);
}

at::Tensor sum_of(const NamedTensors& losses) {
  std::vector<at::Tensor> terms;
  for (const auto& [name, term] : losses) terms.push_back(term);
  return at::stack(terms).sum();
}

}  // namespace firesight
