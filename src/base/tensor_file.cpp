#include "firesight/base/tensor_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>

#include "base/checksum.hpp"
#include "base/json.hpp"
#include "firesight/base/file.hpp"

namespace firesight {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint64_t kMaxHeaderBytes = 16 << 20;
constexpr size_t kLengthBytes = sizeof(uint64_t);
constexpr auto kChecksumKey = "firesight.crc32";
constexpr auto kMetadataKey = "__metadata__";

int64_t item_size(const std::string& dtype) {
  static const std::map<std::string, int64_t> sizes{{"F64", 8}, {"I64", 8},  {"F32", 4}, {"I32", 4},
                                                    {"F16", 2}, {"BF16", 2}, {"I16", 2}, {"I8", 1},
                                                    {"U8", 1},  {"BOOL", 1}};
  const auto found = sizes.find(dtype);
  if (found == sizes.end()) fail("unknown number type \"{}\"", dtype);
  return found->second;
}

std::string checksum(const TensorFile& file) {
  Checksum sum;
  for (const auto& [key, value] : file.metadata) {
    if (key != kChecksumKey) sum.add(key + value);
  }
  for (const auto& [name, tensor] : file.tensors) {
    sum.add(fmt::format("{}{}{}", name, tensor.dtype, fmt::join(tensor.shape, ",")));
    sum.add(tensor.bytes);
  }
  return sum.text();
}

StoredTensor parse_tensor(const Json& entry, std::string_view data) {
  StoredTensor tensor{entry.at("dtype"), entry.at("shape").get<std::vector<int64_t>>(), {}};
  const auto [begin, end] = entry.at("data_offsets").get<std::array<int64_t, 2>>();
  int64_t size = item_size(tensor.dtype);
  for (const int64_t length : tensor.shape) {
    if (length < 0 || __builtin_mul_overflow(size, length, &size)) fail("impossible shape");
  }
  if (begin < 0 || end < begin || end - begin != size) fail("its shape and its bytes disagree");
  if (end > std::ssize(data)) fail("the file is cut short");
  tensor.bytes = data.substr(begin, size);
  return tensor;
}

void check_coverage(const TensorFile& file, std::string_view data) {
  std::vector<std::pair<const char*, size_t>> spans;
  spans.reserve(file.tensors.size() + 1);
  for (const auto& [name, tensor] : file.tensors) {
    spans.emplace_back(tensor.bytes.data(), tensor.bytes.size());
  }
  spans.emplace_back(data.data() + data.size(), 0);
  std::ranges::sort(spans);
  const char* next = data.data();
  for (const auto& [begin, size] : spans) {
    if (begin != next) fail("its tensors overlap or leave bytes over");
    next += size;
  }
}

TensorFile parse_contents(std::string_view bytes) {
  uint64_t length = 0;
  std::memcpy(&length, bytes.data(), kLengthBytes);
  bytes.remove_prefix(kLengthBytes);
  if (length > kMaxHeaderBytes) fail("its header is past the limit of 16 MiB");
  if (length > bytes.size()) fail("the file is cut short");
  const Json header = parse_json(bytes.substr(0, length));
  const std::string_view data = bytes.substr(length);

  TensorFile file;
  for (const auto& item : header.items()) {
    if (item.key() == kMetadataKey) {
      item.value().get_to(file.metadata);
    } else {
      file.tensors[item.key()] =
          naming(item.key(), [&] { return parse_tensor(item.value(), data); });
    }
  }
  check_coverage(file, data);
  const auto stored = file.metadata.find(kChecksumKey);
  if (stored != file.metadata.end()) {
    if (stored->second != checksum(file)) fail("its checksum does not match its contents");
    file.metadata.erase(stored);
  }
  return file;
}

void emit(const TensorFile& file, const std::function<void(std::string_view)>& write) {
  // Widest numbers first, so that each tensor is aligned for readers that map the file.
  std::vector<std::pair<std::string, StoredTensor>> ordered(file.tensors.begin(),
                                                            file.tensors.end());
  std::ranges::stable_sort(ordered, std::greater{},
                           [](const auto& entry) { return item_size(entry.second.dtype); });
  Json header{{kMetadataKey, file.metadata}};
  header[kMetadataKey][kChecksumKey] = checksum(file);
  size_t offset = 0;
  for (const auto& [name, tensor] : ordered) {
    const size_t end = offset + tensor.bytes.size();
    header[name] = {
        {"dtype", tensor.dtype}, {"shape", tensor.shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = with_json_errors([&] { return header.dump(); });
  text.resize((text.size() + kLengthBytes - 1) / kLengthBytes * kLengthBytes, ' ');
  const uint64_t length = text.size();

  write({reinterpret_cast<const char*>(&length), kLengthBytes});
  write(text);
  for (const auto& entry : ordered) write(entry.second.bytes);
}

}  // namespace

TensorFile TensorFile::read(const std::filesystem::path& path) {
  const auto bytes = std::make_shared<const std::string>(read_file(path, kMaxTensorFileBytes));
  TensorFile file = parse(*bytes, path.string());
  file.owners.push_back(bytes);
  return file;
}

TensorFile TensorFile::parse(std::string_view bytes, const std::string& name) {
  if (bytes.empty()) fail("{}: the file is empty", name);
  if (bytes.size() <= kLengthBytes || bytes[kLengthBytes] != '{') {
    fail("{}: not a safetensors file", name);
  }
  return naming(name + ": damaged file",
                [&] { return with_json_errors([&] { return parse_contents(bytes); }); });
}

void TensorFile::write(const std::filesystem::path& path) const {
  AtomicFile file(path, OutputKind::kModel);
  emit(*this, [&](std::string_view bytes) { file.write(bytes); });
  file.commit();
}

std::string TensorFile::serialise() const {
  std::string all;
  emit(*this, [&](std::string_view bytes) { all += bytes; });
  return all;
}

}  // namespace firesight
