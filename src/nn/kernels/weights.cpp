#include "nn/kernels/weights.hpp"

#include <cstring>

#include "base/fail.hpp"

namespace firesight {
namespace {

/// Rounds the running sum of each filter instead of each weight. Neighbouring cells hold like
/// values, so the errors then cancel, where they would otherwise shift every score alike.
at::Tensor rounded_with_carry(const at::Tensor& steps, int limit) {
  constexpr int64_t kOffset = int64_t{1} << 32;  // keeps the sum positive, so that a cast floors it
  const at::Tensor values = at::empty(steps.sizes(), at::kChar);
  const int64_t length = steps.numel() / steps.size(0);
  at::parallel_for(0, steps.size(0), 16, [&](int64_t begin, int64_t end) {
    for (int64_t filter = begin; filter < end; ++filter) {
      const float* from = steps.const_data_ptr<float>() + filter * length;
      int8_t* __restrict to = values.mutable_data_ptr<int8_t>() + filter * length;
      double sum = kOffset + 0.5;
      int64_t before = kOffset;
      for (int64_t i = 0; i < length; ++i) {
        sum += from[i];
        const auto whole = static_cast<int64_t>(sum);
        to[i] = static_cast<int8_t>(std::clamp<int64_t>(whole - before, -limit, limit));
        before = whole;
      }
    }
  });
  return values;
}

}  // namespace

at::Tensor read_tensor(const TensorFile& file, const std::string& name) {
  static const std::map<std::string, at::ScalarType> types{{"F64", at::kDouble},
                                                           {"F32", at::kFloat},
                                                           {"F16", at::kHalf},
                                                           {"BF16", at::kBFloat16},
                                                           {"I8", at::kChar}};
  const auto found = file.tensors.find(name);
  if (found == file.tensors.end()) fail("the tensor {} is missing", name);
  const StoredTensor& stored = found->second;
  if (!types.contains(stored.dtype) || stored.bytes.empty()) {
    fail("the tensor {} is empty or has the wrong type ({})", name, stored.dtype);
  }
  const at::Tensor raw = at::empty(stored.shape, types.at(stored.dtype));
  std::memcpy(raw.data_ptr(), stored.bytes.data(), stored.bytes.size());
  at::Tensor tensor = raw.to(at::kFloat);
  if (raw.is_floating_point() && !std::isfinite(tensor.sum().item<float>())) {
    fail("the tensor {} holds values that are not finite", name);
  }
  if (name.ends_with(".running_var") && tensor.amin().item<float>() < 0) {
    fail("the tensor {} holds a negative variance", name);
  }
  return tensor;
}

void store_tensor(TensorFile& file, const std::string& name, const at::Tensor& tensor) {
  const auto plain = std::make_shared<const at::Tensor>(tensor.detach().cpu().contiguous());
  file.tensors[name] = {plain->scalar_type() == at::kChar ? "I8" : "F32",
                        plain->sizes().vec(),
                        {static_cast<const char*>(plain->const_data_ptr()), plain->nbytes()}};
  file.owners.push_back(plain);
}

QuantisedWeight quantise_weight(const at::Tensor& weight, int limit) {
  const at::Tensor largest = at::maximum(weight.amax({1, 2, 3}, /*keepdim=*/true),
                                         -weight.amin({1, 2, 3}, /*keepdim=*/true));
  const at::Tensor scales = (largest / limit).clamp_min(1e-12);
  const at::Tensor steps = (weight / scales).contiguous();
  return {weight.size(3) > 1 ? rounded_with_carry(steps, limit) : steps.round_().to(at::kChar),
          scales};
}

}  // namespace firesight
