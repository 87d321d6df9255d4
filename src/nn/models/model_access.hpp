/// The side of Model that has LibTorch's types.
#pragma once

#include "firesight/model.hpp"
#include "nn/layers/network.hpp"

namespace firesight {

/// The provenance of weights that were trained elsewhere, and so never checked in int8.
inline constexpr auto kImportedKey = "imported";

struct ModelAccess {
  static const Weights& weights(const Model& model) { return *model.weights_; }
  /// Throws Error unless these are all the tensors that the architecture needs; drops the others.
  static void set_weights(Model& model, Weights weights);
  /// Throws Error unless these are exactly the tensors that the architecture needs.
  static Model assemble(Architecture architecture, std::vector<std::string> class_names,
                        std::vector<int64_t> category_ids, const Weights& weights);
  /// A network over the model's own tensors, or over copies on another device.
  static std::unique_ptr<Network> network(const Model& model, at::Device device = at::kCPU);

  static TensorFile to_file(const Model& model, Storage storage);
};

/// The same weights without the ranges of a calibration.
Weights uncalibrated(Weights weights);

/// Leaves out integer buffers, such as batch counts, and a checkpoint's training state.
Weights read_weights(const TensorFile& file);

/// Tensors that an architecture has no place for are a sign that it is the wrong one.
void check_all_used(const Weights& given, const Model& model, const std::string& prefix = {});

/// The classes that users see.
struct ReportedClasses {
  std::vector<std::string> names;
  std::vector<int64_t> ids;
  std::vector<int> label_of;  ///< For each of the model's classes; -1 for a placeholder.

  explicit ReportedClasses(const Model& model);
  [[nodiscard]] Detections operator()(Detections found) const;
};

/// Tensors that `weights` lacks are drawn from `generator`, and are an Error without one.
std::unique_ptr<Network> make_network(const Architecture& architecture,
                                      const std::vector<std::string>& class_names, Weights weights,
                                      std::optional<at::Generator> generator = {});

}  // namespace firesight
