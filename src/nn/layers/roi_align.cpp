#include "nn/layers/roi_align.hpp"

#include "nn/layers/anchors.hpp"

namespace firesight {
namespace {

constexpr int64_t kSamples = 2;
constexpr int64_t kTaps = 2 * kSamples;  // cells that a bin reads along one axis

struct Taps {
  at::Tensor cells, weights;  ///< R x 7 x kTaps.
};

/// Bilinear sampling along one axis. The arguments are R x 1, in cells.
Taps taps(const at::Tensor& from, const at::Tensor& to, const at::Tensor& cells) {
  const at::Tensor steps = (at::arange(kRoiSide * kSamples, from.options()) + 0.5) / kSamples;
  const at::Tensor points = from + steps * ((to - from).clamp_min(1) / kRoiSide);
  const at::Tensor share = (points >= -1).logical_and(points <= cells).to(at::kFloat) / kSamples;
  const at::Tensor held = at::minimum(points.clamp_min(0), cells - 1);
  const at::Tensor low = held.floor();
  const at::Tensor past = held - low;
  return {at::stack({low, at::minimum(low + 1, cells - 1)}, 2)
              .view({-1, kRoiSide, kTaps})
              .to(at::kLong),
          at::stack({(1 - past) * share, past * share}, 2).view({-1, kRoiSide, kTaps})};
}

}  // namespace

// A bin is a weighted sum of 16 cells, which is what an embedding bag computes from a table that
// has every cell of every level as a row.
at::Tensor roi_align(std::span<const Activation> levels, const at::Tensor& boxes,
                     const at::Tensor& images) {
  const int64_t channels = levels.front().values.size(1);
  std::vector<at::Tensor> rows;
  std::vector<int64_t> layout;  // of each level: first row, height and width
  int64_t first = 0;
  for (const Activation& level : levels) {
    rows.push_back(level.floats().permute({0, 2, 3, 1}).reshape({-1, channels}));
    layout.insert(layout.end(), {first, level.height(), level.width()});
    first += rows.back().size(0);
  }

  // A box of 224 pixels is read at level 4 (Lin et al., 2017).
  const at::Tensor side = sizes(boxes).prod(1).sqrt();
  const at::Tensor level = ((side / 224).log2() + 4 + 1e-6).floor().clamp(2, 5);
  const auto own = at::tensor(layout)
                       .view({-1, 3})
                       .to(boxes.device())
                       .index_select(0, level.to(at::kLong) - 2)
                       .split(1, 1);
  const at::Tensor& height = own[1];
  const at::Tensor& width = own[2];
  const auto edge = (boxes / level.exp2().unsqueeze(1)).split(1, 1);
  const Taps across = taps(edge[0], edge[2], width.to(at::kFloat));
  const Taps down = taps(edge[1], edge[3], height.to(at::kFloat));

  const auto by_row = [](const at::Tensor& t) { return t.view({-1, kRoiSide, 1, kTaps, 1}); };
  const auto by_column = [](const at::Tensor& t) { return t.view({-1, 1, kRoiSide, 1, kTaps}); };
  const at::Tensor origin = own[0] + images.unsqueeze(1) * height * width;
  const at::Tensor starts = origin.unsqueeze(2) + down.cells * width.unsqueeze(2);
  const at::Tensor cells = (by_row(starts) + by_column(across.cells)).flatten();
  const at::Tensor weights = (by_row(down.weights) * by_column(across.weights)).flatten();
  const at::Tensor bins = std::get<0>(at::embedding_bag(
      at::cat(rows), cells, at::arange(0, cells.numel(), kTaps * kTaps, cells.options()),
      /*scale_grad_by_freq=*/false, /*mode=sum*/ 0, /*sparse=*/false, weights));
  return bins.view({-1, kRoiSide * kRoiSide, channels}).transpose(1, 2).flatten(1);
}

}  // namespace firesight
