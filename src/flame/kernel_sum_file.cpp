#include "flame/kernel_sum_file.hpp"

#include <cstring>
#include <numeric>

namespace firesight {
namespace {

constexpr int kFormatVersion = 1;

}  // namespace

void store_doubles(TensorFile& file, const std::string& name, std::vector<int64_t> shape,
                   const double* values) {
  const size_t size =
      std::reduce(shape.begin(), shape.end(), int64_t{sizeof(double)}, std::multiplies{});
  const auto bytes =
      std::make_shared<const std::string>(reinterpret_cast<const char*>(values), size);
  file.tensors[name] = {"F64", std::move(shape), *bytes};
  file.owners.push_back(bytes);
}

std::vector<double> read_doubles(const TensorFile& file, const std::string& name) {
  const auto found = file.tensors.find(name);
  if (found == file.tensors.end() || found->second.dtype != "F64" || found->second.bytes.empty()) {
    fail("the tensor {} is missing, empty or not F64", name);
  }
  std::vector<double> values(found->second.bytes.size() / sizeof(double));
  std::memcpy(values.data(), found->second.bytes.data(), found->second.bytes.size());
  return values;
}

TensorFile store_sum(const KernelSum& sum, const std::string& key, Json about) {
  TensorFile file;
  about.update(
      {{"version", kFormatVersion}, {"gamma", sum.gamma()}, {"threshold", sum.threshold()}});
  file.metadata[key] = dump_json(about);
  const auto [vectors, count, dimensions] = sum.support_vectors();
  store_doubles(file, "support_vectors", {count, dimensions}, vectors);
  store_doubles(file, "alpha", {count}, sum.alpha().data());
  return file;
}

std::pair<KernelSum, Json> read_sum(const TensorFile& file, const std::string& key,
                                    const char* kind) {
  if (!file.metadata.contains(key)) fail("not {} model", kind);
  Json about = parse_json(file.metadata.at(key));
  const int version = about.at("version");
  if (version != kFormatVersion)
    fail("a model of format {} from a newer firesight; upgrade to open it", version);
  KernelSum sum(read_doubles(file, "support_vectors"), read_doubles(file, "alpha"),
                about.at("gamma"), about.at("threshold"));
  return {std::move(sum), std::move(about)};
}

}  // namespace firesight
