#include "nn/layers/dense_head.hpp"

#include <fmt/format.h>

#include <map>
#include <numbers>

namespace firesight {
namespace {

constexpr int64_t kBlock = 8;  // cells a side that one window answers for

}  // namespace

DenseHead::DenseHead(Layers& layers, const std::string& name, const std::string& last, int depth,
                     const ConvSpec& last_spec, int64_t numbers)
    : numbers_(numbers) {
  const int64_t width = last_spec.in;
  for (int i = 0; i < depth; ++i) {
    convs_.push_back(
        layers.add(fmt::format("{}.conv.{}.0", name, i), {.in = width,
                                                          .out = width,
                                                          .relu = true,
                                                          .init_gain = std::numbers::sqrt2,
                                                          .on_windows = last_spec.on_windows}));
  }
  convs_.push_back(layers.add(name + "." + last, last_spec));
}

at::Tensor DenseHead::operator()(Activation x) const {
  for (const Conv* conv : convs_) x = (*conv)(x);
  return per_anchor(x, numbers_);
}

at::Tensor DenseHead::operator()(const std::vector<Activation>& levels) const {
  std::vector<at::Tensor> parts;
  parts.reserve(levels.size());
  for (const Activation& level : levels) parts.push_back((*this)(level));
  return at::cat(parts, 1);
}

// Each convolution spoils one more ring of cells at a window's cut edges, so a margin of one cell
// a convolution leaves the block inside exact. Windows all have one size, as each new size costs
// oneDNN a compilation.
at::Tensor DenseHead::at(const Activation& x, const std::vector<int64_t>& anchors) const {
  const int64_t per_cell = convs_.back()->spec.out / numbers_;
  const int64_t margin = std::ssize(convs_);
  const int64_t height = std::min(kBlock + 2 * margin, x.height());
  const int64_t width = std::min(kBlock + 2 * margin, x.width());
  const auto start = [&](int64_t position, int64_t side, int64_t length) {
    return std::clamp<int64_t>(position / kBlock * kBlock - margin, 0, length - side);
  };
  std::map<std::pair<int64_t, int64_t>, int64_t> windows;  // from top and left to its number
  std::vector<int64_t> rows;                               // in the windows' outputs, end to end
  for (const int64_t anchor : anchors) {
    const int64_t row = anchor / per_cell / x.width();
    const int64_t column = anchor / per_cell % x.width();
    const int64_t top = start(row, height, x.height());
    const int64_t left = start(column, width, x.width());
    const int64_t window = windows.emplace(std::pair{top, left}, windows.size()).first->second;
    const int64_t cell = (window * height + row - top) * width + column - left;
    rows.push_back(cell * per_cell + anchor % per_cell);
  }
  const bool few = 2 * std::ssize(windows) * height * width < x.height() * x.width();
  if (!few || !x.values.is_cpu()) {
    return (*this)(x)[0].index_select(0, at::tensor(anchors).to(x.values.device())).cpu();
  }

  std::vector<at::Tensor> parts(windows.size());
  for (const auto& [corner, window] : windows) {
    const at::Tensor cut = x.values.narrow(2, corner.first, height).narrow(3, corner.second, width);
    parts[window] = (*this)(x.with(cut.contiguous(at::MemoryFormat::ChannelsLast)))[0];
  }
  return at::cat(parts).index_select(0, at::tensor(rows));
}

}  // namespace firesight
