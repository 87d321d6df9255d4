/// The layout of a neural detector, and the size at which it looks at images.
///
/// `preset` throws UsageError for an unknown form or backbone. Threads may share one that none of
/// them changes.
#pragma once

#include <string>

#include "firesight/base/image.hpp"
#include "firesight/export.hpp"

namespace firesight {

/// Start from `preset`. The defaults here are those of the light RetinaNet.
struct FIRESIGHT_API Architecture {
  /// "light": RetinaNet with one anchor a cell, adaptive matching, quality focal and GIoU losses.
  /// "standard": RetinaNet (Lin et al., 2017) as in torchvision.
  /// "faster-rcnn": Faster R-CNN with a feature pyramid (Ren et al., 2015) as in torchvision.
  /// "detr": DETR (Carion et al., 2020) as in transformers.
  std::string form = "light";
  /// "resnet18", "resnet50" or "resnet101". Batch-norm statistics stay frozen.
  std::string backbone = "resnet18";
  int channels = 64;  ///< Width of everything after the backbone.

  // RetinaNet. Level k of its pyramid has a stride of 2^k pixels.
  int first_level = 2;  ///< 2 or 3.
  int last_level = 6;   ///< 5 to 7.
  int class_convs = 2;
  int box_convs = 3;
  /// The light form only: whether it also looks at what changed since an earlier frame, when it is
  /// given one (see `change_between`).
  bool reference = false;
  /// RetinaNet only: whether a box becomes the mean of itself and of those that it suppresses which
  /// have half its score.
  bool voting = false;

  double batch_norm_eps = 1e-5;  ///< torchvision's v1 COCO weights need 0.
  float nms_iou = 0.3F;          ///< Within a class. 1 turns it off.

  /// An image is scaled to the largest size within both sides, keeping its shape.
  int short_side = 768;
  int long_side = 768;
  bool enlarge = false;  ///< Whether smaller images are scaled up.

  // Faster R-CNN.
  int proposals = 1000;  ///< Regions that the second stage looks at; twice as many in training.

  // DETR.
  bool dilated = false;  ///< DC5: the last ResNet stage keeps a stride of 16.
  int queries = 100;     ///< The most boxes in an image.
  int encoder_layers = 6;
  int decoder_layers = 6;
  int heads = 8;
  int feedforward = 2048;
  double dropout = 0.1;
  bool auxiliary_losses = true;  ///< Whether every decoder layer is trained to give the boxes.
  /// Whether the decoder's last norm also comes between its layers. It does in transformers' models
  /// that have `auxiliary_loss` set, even in inference, and never in the original.
  bool norm_between_layers = false;

  /// A form's usual settings. Nemo's are "detr-smoke" (10 queries) and "detr-density" (20).
  /// Without a backbone, RetinaNet gets ResNet-18 and the others ResNet-50.
  static Architecture preset(const std::string& name, const std::string& backbone = {});
  /// "retinanet", "faster-rcnn" or "detr".
  [[nodiscard]] std::string network() const;
  [[nodiscard]] Size input_size(Size image) const;
  /// Throws UsageError for a value out of range.
  void check() const;
};

}  // namespace firesight
