#include "data/image_finder.hpp"

#include "data/readers.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

/// As Ultralytics makes an id of a name: 000012.jpg becomes 12.
std::string plain_stem(const std::string& stem) {
  if (stem.empty() || stem.find_first_not_of("0123456789") != std::string::npos) return stem;
  return stem.substr(std::min(stem.find_first_not_of('0'), stem.size() - 1));
}

bool has_own_ids(const Dataset& data) {
  std::error_code ignored;
  const bool counted =
      fs::is_directory(data.source, ignored) || is_yaml(data.source) || is_table(data.source);
  return !counted || fs::exists(data.image_folder / kSidecarName, ignored);
}

/// How many parts two paths share at their ends, or -1 where they part at the folders of two
/// splits, which often number their files alike.
int shared_ending(fs::path a, fs::path b) {
  int shared = 0;
  for (; a.has_filename() && a.filename() == b.filename(); ++shared) {
    a = a.parent_path();
    b = b.parent_path();
  }
  const std::string first = split_named(a.filename().string());
  const std::string second = split_named(b.filename().string());
  return !first.empty() && !second.empty() && first != second ? -1 : shared;
}

}  // namespace

ImageFinder::ImageFinder(const Dataset& truth, const CocoIndex& index)
    : truth_(truth), index_(index), own_ids_(has_own_ids(truth)) {}

std::vector<int64_t> ImageFinder::with_stem(const std::string& stem) const {
  std::call_once(indexed_, [&] {
    for (int64_t i = 0; i < truth_.num_images(); ++i)
      by_stem_[plain_stem(fs::path(truth_.images[i].file_name).stem())].push_back(i);
  });
  const auto found = by_stem_.find(plain_stem(stem));
  return found == by_stem_.end() ? std::vector<int64_t>{} : found->second;
}

int64_t ImageFinder::by_id(const ImageId& id) const {
  const int64_t image = index_.image(id);
  const auto* number = std::get_if<int64_t>(&id);
  if (own_ids_ || number == nullptr) return image;
  const std::vector<int64_t> named = with_stem(std::to_string(*number));
  if (!named.empty() && std::ranges::count(named, image) == 0) {
    fail(R"(the labels have no ids, so {} may mean {} or {}; give each row a "file_name")", *number,
         truth_.images[named.front()].file_name, truth_.images[image].file_name);
  }
  return image;
}

int64_t ImageFinder::find(const ImageId& id, std::string name) const {
  if (name.empty()) return by_id(id);
  std::ranges::replace(name, '\\', '/');
  const fs::path path = fs::path(name).lexically_normal();
  std::vector<int64_t> best;
  std::pair best_fit{0, false};
  for (const int64_t i : with_stem(path.stem())) {
    const LabelledImage& image = truth_.images[i];
    const fs::path own = truth_.has_path(image) ? truth_.path_of(image) : fs::path(image.file_name);
    const int shared = shared_ending(path, own.lexically_normal());
    // With no part shared, the picture may have been saved in another format since.
    if (shared < 0 || (shared == 0 && (own.stem() != path.stem() || image.id != id))) continue;
    const std::pair fit{shared, image.id == id};
    if (fit > best_fit) best.clear();
    if (fit >= best_fit) best.push_back(i);
    best_fit = std::max(best_fit, fit);
  }
  if (best.size() == 1) return best.front();
  if (best.size() > 1) {
    fail("{} may mean {} or {}", printable(name, 200), truth_.images[best[0]].file_name,
         truth_.images[best[1]].file_name);
  }
  if (!with_stem("").empty() && truth_.images[by_id(id)].file_name.empty()) return by_id(id);
  fail("{} is not among the images that are scored", printable(name, 200));
}

}  // namespace firesight
