/// Anchor boxes, and boxes as offsets from them. Box tensors are N x 4 corners.
#pragma once

#include <span>
#include <vector>

#include "firesight/base/image.hpp"
#include "nn/kernels/torch.hpp"

namespace firesight {

/// One level's anchors, in the order row, column, shape.
struct AnchorGrid {
  std::vector<Box> shapes;  ///< Centred on the origin.
  int64_t rows = 0, columns = 0;
  int64_t step_x = 0, step_y = 0;

  /// torchvision's nine shapes: three sizes from four strides up, in three aspect ratios.
  static AnchorGrid standard(int level, int64_t rows, int64_t columns, Size canvas);
  /// Faster R-CNN's three: eight strides wide, in three aspect ratios.
  static AnchorGrid proposing(int level, int64_t rows, int64_t columns, Size canvas);
  /// One square, five strides wide.
  static AnchorGrid light(int level, int64_t rows, int64_t columns);

  [[nodiscard]] int64_t count() const { return rows * columns * std::ssize(shapes); }
  [[nodiscard]] Box at(int64_t index) const;
};

/// Every anchor of every level, on the CPU.
at::Tensor to_tensor(const std::vector<AnchorGrid>& grids);

at::Tensor to_tensor(std::span<const Box> boxes);

/// The reverse, from any device.
std::vector<Box> to_boxes(const at::Tensor& boxes);

struct Candidate {
  float logit;
  int64_t position;
  auto operator<=>(const Candidate&) const = default;
};

/// The best of one level's logits that reach `floor`, in any order.
std::vector<Candidate> candidates(const at::Tensor& logits, float floor, int64_t limit);

/// Offsets of the centre in anchor sizes and logarithms of the size ratios, each times its weight.
struct BoxCoder {
  double centre_weight = 1, size_weight = 1;

  [[nodiscard]] at::Tensor encode(const at::Tensor& boxes, const at::Tensor& anchors) const;
  [[nodiscard]] at::Tensor decode(const at::Tensor& deltas, const at::Tensor& anchors) const;
};

/// These take any leading dimensions, and broadcast.
inline at::Tensor top_left(const at::Tensor& boxes) { return boxes.narrow(-1, 0, 2); }
inline at::Tensor bottom_right(const at::Tensor& boxes) { return boxes.narrow(-1, 2, 2); }
inline at::Tensor centres(const at::Tensor& boxes) {
  return (top_left(boxes) + bottom_right(boxes)) / 2;
}
inline at::Tensor sizes(const at::Tensor& boxes) { return bottom_right(boxes) - top_left(boxes); }
/// From corners to centre and size, and back.
at::Tensor to_centre_form(const at::Tensor& boxes);
at::Tensor to_corners(const at::Tensor& centre_form);
at::Tensor box_iou(const at::Tensor& a, const at::Tensor& b);
/// IoU less the share of the two boxes' hull that neither covers (Rezatofighi et al., 2019).
at::Tensor generalised_iou(const at::Tensor& a, const at::Tensor& b);

}  // namespace firesight
