#include "flame/flame_context.hpp"

#include <Eigen/Cholesky>

#include "flame/cell_grid.hpp"
#include "flame/colour_contrast.hpp"
#include "flame/kernel_sum_file.hpp"

namespace firesight {
namespace {

constexpr int kUsualCells = 240;
constexpr double kCellsAcrossFlame = 8;  // at least, so that a small flame gets smaller cells
constexpr double kGamma = 200;
constexpr double kRidge = 3;
constexpr int64_t kMaxFitCells = 100'000;
constexpr int kFeatures = 9;
constexpr float kLeastShare = 0.02F;  // without some flame colour nearby, nothing is flame
constexpr float kSureShare = 0.9F;    // with this much it is flame, however small

/// The mean colour of the 3 x 3 cells around each.
std::array<FloatImage, 3> local_colour(const ImageView& frame, int side, Channels channels) {
  std::array<FloatImage, 3> colour = cell_means(frame, side);
  if (channels == Channels::kBgr) std::swap(colour[0], colour[2]);
  for (FloatImage& field : colour) field = box_mean(field, 1);
  return colour;
}

Colour colour_at(const std::array<FloatImage, 3>& colour, int64_t cell) {
  const auto level = [&](int c) {
    return static_cast<uint8_t>(std::min(static_cast<int>(colour[c](cell) + 0.49F), 255));
  };
  return {level(0), level(1), level(2)};
}

/// The features of every cell: the share of flame at three radii, and the colour at two.
class Features {
 public:
  Features(std::array<FloatImage, 3> colour, const std::string& shares)
      : colour_(std::move(colour)), share_(colour_[0].rows(), colour_[0].cols()) {
    for (int64_t i = 0; i < share_.size(); ++i) {
      const auto [r, g, b] = colour_at(colour_, i);
      share_(i) =
          static_cast<float>(static_cast<uint8_t>(shares[share_bin(r, g, b)])) * (1.F / 255);
    }
    near_ = box_mean(share_, 1);
    middle_ = box_mean(share_, 4);
  }

  /// Their weighted sum. Averaging is linear, so the colours are weighted first and averaged once.
  [[nodiscard]] FloatImage sum(const std::vector<double>& weights) const {
    const Eigen::ArrayXf w =
        Eigen::Map<const Eigen::ArrayXd>(weights.data(), kFeatures + 1).cast<float>();
    const auto mixed = [&](int i) {
      return (w[i] * colour_[0] + w[i + 1] * colour_[1] + w[i + 2] * colour_[2]) * (1.F / 64);
    };
    return w[0] * near_ + w[1] * middle_ + w[2] * box_mean(share_, 16) + mixed(3) +
           box_mean(mixed(6), 6) + w[kFeatures];
  }

  /// The sum, held within what the flame colours alone allow.
  [[nodiscard]] FloatImage score(const std::vector<double>& weights) const {
    constexpr float kSteep = 50;
    return sum(weights)
        .max((near_ - kSureShare) * kSteep)
        .min((middle_.max(near_) - kLeastShare) * kSteep);
  }

 private:
  std::array<FloatImage, 3> colour_;
  FloatImage share_, near_, middle_;
};

/// Logistic regression by Newton's method.
std::vector<double> regress(const Features& features, const FloatImage& truth) {
  const auto cells = Eigen::seq(0, truth.size() - 1, truth.size() / kMaxFitCells + 1);
  const auto column = [&](const FloatImage& field) -> Eigen::VectorXd {
    return Eigen::Map<const Eigen::VectorXf>(field.data(), field.size())(cells).cast<double>();
  };
  const Eigen::VectorXd wanted = column(truth);
  Eigen::MatrixXd x(wanted.size(), kFeatures + 1);
  for (int i = 0; i <= kFeatures; ++i) {
    std::vector<double> alone(kFeatures + 1);
    alone[i] = 1;
    x.col(i) = column(features.sum(alone));
  }
  Eigen::VectorXd ridge = Eigen::VectorXd::Constant(kFeatures + 1, kRidge);
  ridge[kFeatures] = 1e-3;
  Eigen::VectorXd w = Eigen::VectorXd::Zero(kFeatures + 1);
  for (int round = 0; round < 30; ++round) {
    const Eigen::ArrayXd chance = (x * w).array().logistic();
    Eigen::MatrixXd curvature = x.transpose() * (chance * (1 - chance)).matrix().asDiagonal() * x;
    curvature.diagonal() += ridge;
    const Eigen::VectorXd step =
        curvature.ldlt().solve(x.transpose() * (chance.matrix() - wanted) + ridge.cwiseProduct(w));
    w -= step;
    if (step.norm() < 1e-4) break;
  }
  return {w.begin(), w.end()};
}

}  // namespace

int FlameContext::cell_side(Size frame) const {
  return std::clamp((std::max(frame.width, frame.height) + cells_ / 2) / cells_, 1, kMaxCellSide);
}

std::shared_ptr<const FlameContext> FlameContext::fit(const ImageView& frame, const Mask& flame,
                                                      const FlameOptions& options) {
  const auto context = std::make_shared<FlameContext>();
  const double largest_side = std::max(1.0, std::sqrt(flame.area()) / kCellsAcrossFlame);
  context->cells_ = std::max(
      kUsualCells, static_cast<int>(std::max(frame.size.width, frame.size.height) / largest_side));
  const int side = context->cell_side(frame.size);
  const std::array<FloatImage, 3> colour = local_colour(frame, side, Channels::kRgb);
  const FloatImage truth = cell_means(flame, side);
  SplitColours split;
  for (int64_t i = 0; i < truth.size(); ++i)
    (truth(i) >= 0.5F ? split.flame : split.background).push_back(colour_at(colour, i));
  if (split.flame.empty() || split.background.empty()) return nullptr;

  const ColourContrast contrast(split, kGamma, options);
  for (const float share : contrast.shares())
    context->shares_.push_back(static_cast<char>(std::lround(share * 255)));
  const Features features(colour, context->shares_);
  context->weights_ = regress(features, truth);

  // The offset moves from even odds to the best IoU.
  const FloatImage chance = features.sum(context->weights_).logistic();
  std::vector<Scored> scored;
  scored.reserve(truth.size());
  for (int64_t i = 0; i < truth.size(); ++i) scored.push_back({chance(i), truth(i), 1 - truth(i)});
  const double cut = std::clamp(best_cut(std::move(scored)), 1e-6F, 1 - 1e-6F);
  context->weights_.back() -= std::log(cut / (1 - cut));
  return context;
}

Mask FlameContext::mask(const ImageView& frame, Channels channels) const {
  frame.check();
  const int side = cell_side(frame.size);
  return above_zero(Features(local_colour(frame, side, channels), shares_).score(weights_), side,
                    frame.size);
}

Json FlameContext::store(TensorFile& file) const {
  const auto bytes = std::make_shared<const std::string>(shares_);
  file.tensors["context.shares"] = {"U8", {64, 64, 64}, *bytes};
  file.owners.push_back(bytes);
  store_doubles(file, "context.weights", {kFeatures + 1}, weights_.data());
  return {{"cells", cells_}};
}

std::shared_ptr<const FlameContext> FlameContext::read(const TensorFile& file, const Json& about) {
  const auto context = std::make_shared<FlameContext>();
  context->cells_ = about.at("cells");
  context->weights_ = read_doubles(file, "context.weights");
  if (file.tensors.contains("context.shares"))
    context->shares_ = file.tensors.at("context.shares").bytes;
  const bool sane =
      std::ranges::all_of(context->weights_, [](double w) { return std::abs(w) < 1e9; });
  if (context->cells_ < 1 || context->cells_ > kMaxImagePixels ||
      std::ssize(context->shares_) != kShareBins || context->weights_.size() != kFeatures + 1 ||
      !sane) {
    fail("its context is incomplete or out of range");
  }
  return context;
}

}  // namespace firesight
