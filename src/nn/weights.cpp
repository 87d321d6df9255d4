#include "nn/weights.hpp"

#include <cstring>

#include "core/fail.hpp"

namespace firesight {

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

QuantisedWeight quantise_weight(const at::Tensor& weight) {
  const at::Tensor largest = at::maximum(weight.amax({1, 2, 3}, /*keepdim=*/true),
                                         -weight.amin({1, 2, 3}, /*keepdim=*/true));
  const at::Tensor scales = (largest / 127).clamp_min(1e-12);
  return {(weight / scales).round_().to(at::kChar), scales};
}

}  // namespace firesight
