#include "firesight/nn/flame_tensors.hpp"

#include <ATen/DLConvertor.h>
#include <fmt/ranges.h>

#include <map>
#include <mutex>

#include "base/fail.hpp"
#include "nn/kernels/torch.hpp"

namespace firesight {
namespace {

constexpr int64_t kBlockValues = 1 << 24;  // of the kernel matrix at a time

at::Tensor doubles(const double* values, at::IntArrayRef shape, at::Device device) {
  return at::from_blob(const_cast<double*>(values), shape, at::kDouble).to(device);
}

}  // namespace

DLManagedTensor* decision(const KernelSum& sum, DLManagedTensor* points) {
  const at::Tensor all = at::fromDLPack(points);
  const Points<double> own = sum.support_vectors();
  if (all.dim() != 2 || all.size(1) != own.dimensions || all.is_complex()) {
    fail<UsageError>("the points must be N x {} real numbers, not {}", own.dimensions,
                     fmt::join(all.sizes().vec(), " x "));
  }
  const at::Tensor given = doubles(own.data, {own.count, own.dimensions}, all.device());
  const at::Tensor mean = given.mean(0);
  const at::Tensor vectors = given - mean;
  const at::Tensor offsets = vectors.square().sum(1);
  const at::Tensor alpha = doubles(sum.alpha().data(), {own.count}, all.device());
  std::vector<at::Tensor> sums;
  for (const at::Tensor& block :
       all.split(kBlockValues / std::max(own.count, own.dimensions) + 1)) {
    const at::Tensor x = block.to(at::kDouble) - mean;
    const at::Tensor norms = x.square().sum(1);
    at::Tensor distances = at::addmm(offsets, x, vectors.t(), 1, -2).add_(norms.unsqueeze(1));
    sums.push_back(distances.clamp_min_(0).mul_(-sum.gamma()).exp_().mv(alpha) + 0 * norms);
  }
  const at::Tensor values = sum.threshold() - at::cat(sums);
  if (values.isnan().any().item<bool>()) fail<UsageError>("a point is not finite, or too large");
  return at::toDLPack(values);
}

struct DeviceTable::Copies {
  std::mutex mutex;
  std::map<std::string, at::Tensor> words;
};

DeviceTable::DeviceTable(const ColourTable& table) : copies_(std::make_unique<Copies>()) {
  const std::span words = table.words();
  copies_->words["cpu"] =
      at::from_blob(const_cast<uint32_t*>(words.data()), {std::ssize(words)}, at::kInt).clone();
}

DeviceTable::~DeviceTable() = default;

DLManagedTensor* DeviceTable::mask(DLManagedTensor* pixels, Channels channels) const {
  const at::Tensor all = at::fromDLPack(pixels);
  if (all.dim() == 0 || all.size(-1) != 3 || all.scalar_type() != at::kByte) {
    fail<UsageError>("the pixels must be uint8, with 3 as their last dimension");
  }
  const at::Tensor words = [&] {
    const std::scoped_lock turn(copies_->mutex);
    at::Tensor& copy = copies_->words[all.device().str()];
    if (!copy.defined()) copy = copies_->words.at("cpu").to(all.device());
    return copy;
  }();
  const int red = channels == Channels::kBgr ? 2 : 0;
  const at::Tensor colour = all.select(-1, red)
                                .to(at::kInt)
                                .add_(all.select(-1, 1), 1 << 8)
                                .add_(all.select(-1, 2 - red), 1 << 16)
                                .flatten();
  const at::Tensor bits =
      words.index_select(0, colour.bitwise_right_shift(5)).bitwise_right_shift_(colour & 31);
  return at::toDLPack((bits & 1).to(at::kBool).view(all.sizes().slice(0, all.dim() - 1)));
}

}  // namespace firesight
