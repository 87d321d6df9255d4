/// Flame pixels by their colour (Yang et al., 2022). docs/flame.md has the method and its limits.
///
/// Options out of range throw UsageError, and a file that holds no sound flame model throws Error.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>

#include "firesight/base/tensor_file.hpp"
#include "firesight/detector.hpp"
#include "firesight/flame/colour_table.hpp"

namespace firesight {

struct FlameOptions {
  /// Those of SvddOptions, for colours as RGB / 255. Unset: 0.1 and 20 for flame alone, and 0.9 and
  /// 400 with a background.
  std::optional<double> nu{}, gamma{};
  bool background = true;  ///< Whether a frame's other pixels are learnt as what flame is not.
  bool context = true;     ///< Whether, with a background, `mask` also weighs the neighbourhood.
  int max_pixels = 2000;   ///< Of more flame or background pixels, this many are drawn at random.
  uint64_t seed = 0;
  int min_area = 16;  ///< A region of this many pixels scores 0.5, which is the threshold.
  int threads = 0;    ///< For fitting and for scans. 0: every core.
};

struct FlameResult {
  Mask mask;
  Detections regions;  ///< Each scores area / (area + min_area).
};

class FlameContext;

/// As a `Detector`, it gives the boxes of the flame regions. Threads may share one.
class FIRESIGHT_API FlameDetector final : public Detector {
 public:
  /// The paper's one-class model, from flame pixels alone.
  static std::shared_ptr<FlameDetector> fit(Points<uint8_t> rgb, const FlameOptions& options = {});
  /// From a frame and its flame mask. Throws UsageError if the mask is empty or of another size.
  static std::shared_ptr<FlameDetector> fit(const ImageView& frame, const Mask& flame,
                                            const FlameOptions& options = {});

  [[nodiscard]] Mask mask(const ImageView& frame, Channels channels = Channels::kRgb) const;
  [[nodiscard]] FlameResult find(const ImageView& frame, std::optional<float> threshold = {},
                                 Channels channels = Channels::kRgb) const;

  /// The decision on one pixel's colour, as RGB / 255. With a background, its terms weigh negative.
  [[nodiscard]] const KernelSum& colours() const { return colours_; }
  /// That decision for every colour. Without context, `mask` is this table's. With context, it is
  /// worked out when it is first asked for.
  [[nodiscard]] const ColourTable& table() const;
  [[nodiscard]] bool has_context() const { return context_ != nullptr; }

  [[nodiscard]] TensorFile to_file() const;
  static std::shared_ptr<FlameDetector> from_file(const TensorFile& file, int threads = 0);
  void save(const std::filesystem::path& path) const { to_file().write(path); }
  static std::shared_ptr<FlameDetector> load(const std::filesystem::path& path, int threads = 0);
  /// Whether a path is a file that claims to hold a flame model.
  static bool is_stored_at(const std::filesystem::path& path);

  FlameDetector(KernelSum colours, std::shared_ptr<const FlameContext> context, int min_area,
                int threads);

 protected:
  [[nodiscard]] Detections predict(const Query& query) const override;

 private:
  KernelSum colours_;
  mutable std::optional<ColourTable> table_;
  mutable std::once_flag table_made_;
  std::shared_ptr<const FlameContext> context_;
  int min_area_;
};

}  // namespace firesight
