#include "firesight/configuration.hpp"

#include "base/fail.hpp"
#include "base/random.hpp"
#include "data/readers.hpp"
#include "firesight/base/image_header.hpp"
#include "firesight/data/splits.hpp"

namespace firesight {
namespace {

constexpr int kNemoEmpties = 260;
constexpr int kNemoCollages = 116;

struct Recipe {
  bool folded = false, empties = false, collages = false, dummies = false;
};

Recipe recipe_for(const std::string& name) {
  static const std::map<std::string, Recipe> recipes{{"sc", {.folded = true}},
                                                     {"sce", {.folded = true, .empties = true}},
                                                     {"d", {}},
                                                     {"dg", {.collages = true}},
                                                     {"de", {.empties = true}},
                                                     {"dda", {.empties = true, .dummies = true}},
                                                     {"dge", {.empties = true, .collages = true}}};
  if (!recipes.contains(name))
    fail<UsageError>("the configuration must be sc, sce, d, dg, de, dda or dge, not \"{}\"", name);
  return recipes.at(name);
}

/// Where added images go, so that whoever picks that split gets them too.
std::string first_split(const Dataset& data) {
  return data.images.empty() ? "" : data.splits().front();
}

/// The images without boxes that `data` lacks, each knowing its own folder.
std::vector<LabelledImage> empties_of(const Dataset& other, const Dataset& data) {
  const auto place = [](const Dataset& owner, const LabelledImage& image) {
    return owner.has_path(image)
               ? std::filesystem::absolute(owner.path_of(image)).lexically_normal()
               : std::filesystem::path(image.file_name);
  };
  std::set<std::filesystem::path> present;
  for (const LabelledImage& image : data.images) present.insert(place(data, image));
  const std::string split = first_split(data);
  std::vector<LabelledImage> empties;
  for (const LabelledImage& image : other.images) {
    if (!image.annotations.empty() || present.contains(place(other, image))) continue;
    empties.push_back(image);
    empties.back().split = split;
    if (!image.folder) empties.back().folder = other.image_folder;
  }
  return empties;
}

Size size_of(const Dataset& data, const LabelledImage& image) {
  return image.size != Size{} ? image.size : read_image_size(data.path_of(image));
}

void merge_touching(std::vector<Annotation>& boxes) {
  for (size_t i = 0; i < boxes.size(); ++i) {
    for (size_t j = 0; j < boxes.size(); ++j) {
      const CocoBox a = boxes[i].box;
      const CocoBox b = boxes[j].box;
      const bool apart = a.x > b.x + b.width || b.x > a.x + a.width || a.y > b.y + b.height ||
                         b.y > a.y + a.height;
      if (i == j || apart || boxes[i].crowd || boxes[j].crowd) continue;
      const CocoBox both = box_from_corners(std::min(a.x, b.x), std::min(a.y, b.y),
                                            std::max(a.x + a.width, b.x + b.width),
                                            std::max(a.y + a.height, b.y + b.height));
      boxes[i] = {both, 0, both.width * both.height};
      boxes.erase(boxes.begin() + static_cast<ptrdiff_t>(j));
      i -= j < i ? 1 : 0;
      j = -1;  // the hull may touch boxes that its parts did not
    }
  }
}

LabelledImage make_collage(const Dataset& data, const std::vector<const LabelledImage*>& positives,
                           const std::vector<LabelledImage>& empties, Random& random) {
  LabelledImage collage;
  for (int i = 0; i < 4; ++i) collage.parts.push_back(random.pick(empties));
  Size cell;
  for (const int64_t place : random.choose(1 + random.below(3), 4)) {
    LabelledImage& part = collage.parts[place] = *random.pick(positives);
    part.size = size_of(data, part);
    cell = {std::max(cell.width, part.size.width), std::max(cell.height, part.size.height)};
  }
  collage.size = {2 * cell.width, 2 * cell.height};
  for (int i = 0; i < 4; ++i) {
    const auto [width, height] = collage.parts[i].size;
    const int row = i / 2;
    const int column = i % 2;
    for (const Annotation& label : collage.parts[i].annotations) {
      // A box over its picture's edge must not reach into the next one.
      const auto across = [&, all = width](double x) {
        return std::clamp<double>(x, 0, all) + column * cell.width;
      };
      const auto down = [&, all = height](double y) {
        return std::clamp<double>(y, 0, all) + row * cell.height;
      };
      const CocoBox& box = label.box;
      collage.annotations.push_back(
          {box_from_corners(across(box.x), down(box.y), across(box.x + box.width),
                            down(box.y + box.height)),
           label.label, label.area, label.crowd});
    }
  }
  return collage;
}

void add_collages(Dataset& data, const std::vector<LabelledImage>& empties, int count,
                  uint64_t seed) {
  check_range("the number of collages", count, 0, 1e6);
  std::vector<const LabelledImage*> positives;
  for (const LabelledImage& image : data.images) {
    if (!image.annotations.empty() && image.parts.empty()) positives.push_back(&image);
  }
  if (positives.empty()) fail("{}: collages need images with boxes", data.source.string());
  std::vector<LabelledImage> collages;
  int64_t id = data.next_image_id();
  for (int i = 0; i < count; ++i) {
    Random random(seed, 1, i);
    LabelledImage& collage = collages.emplace_back(make_collage(data, positives, empties, random));
    collage.file_name = fmt::format("collage_{}.jpg", id);
    collage.id = id++;
    collage.split = empties.front().split;
  }
  std::ranges::move(collages, std::back_inserter(data.images));
}

void add_empties(Dataset& data, const std::vector<LabelledImage>& empties,
                 const ConfigureOptions& options, bool dummies) {
  const int64_t count =
      options.count.value_or(std::min<int64_t>(kNemoEmpties, std::ssize(empties)));
  if (count < 0 || count > std::ssize(empties)) {
    fail<UsageError>("{} empty images were asked for, but the negatives have {}", count,
                     empties.size());
  }
  const int dummy = dummies ? TypedClasses(data).label_for("dummy") : 0;
  int64_t id = data.next_image_id();
  Random places(options.seed, 2);
  for (const int64_t i : Random(options.seed).choose(count, std::ssize(empties))) {
    LabelledImage& image = data.images.emplace_back(empties[i]);
    image.id = id++;
    if (!dummies) continue;
    const Size size = size_of(data, image);
    image.annotations.push_back(
        {{1.0 * places.below(size.width), 1.0 * places.below(size.height), 1, 1}, dummy, 1});
  }
}

}  // namespace

bool is_single_class(const std::string& configuration) { return recipe_for(configuration).folded; }

Dataset fold_classes(const Dataset& data, bool merge) {
  Dataset folded = data;
  for (LabelledImage& image : folded.images) {
    const auto dropped = std::erase_if(image.annotations, [&](const Annotation& box) {
      return is_placeholder(data.class_names.at(box.label));
    });
    if (dropped > 0) folded.notes["dummy boxes, left out"] += static_cast<int64_t>(dropped);
    for (Annotation& box : image.annotations) box.label = 0;
    const int64_t before = std::ssize(image.annotations);
    if (merge) merge_touching(image.annotations);
    if (before > std::ssize(image.annotations))
      folded.notes["boxes merged into others"] += before - std::ssize(image.annotations);
  }
  folded.class_names = {"smoke"};
  if (data.category_ids.size() != 1) {
    folded.category_ids = {1};
    folded.category_extras.clear();
  }
  return folded;
}

std::vector<Prediction> fold_classes(std::vector<Prediction> predictions, const Dataset& owner) {
  std::erase_if(predictions, [&](const Prediction& found) {
    return is_placeholder(owner.class_names.at(found.label));
  });
  for (Prediction& found : predictions) found.label = 0;
  return predictions;
}

Dataset with_negatives(const Dataset& data, const Dataset& negatives) {
  Dataset all = scored_split(data);
  const Dataset other = scored_split(negatives);
  const std::vector<LabelledImage> empties = empties_of(other, all);
  add_empties(all, empties, {.count = static_cast<int>(empties.size())}, /*dummies=*/false);
  if (const int64_t left = other.num_images() - std::ssize(empties); left > 0)
    all.notes["negatives with boxes or already present, left out"] += left;
  return all;
}

Dataset configure(const Dataset& whole, const std::string& name, const Dataset* negatives,
                  const ConfigureOptions& options) {
  const Recipe recipe = recipe_for(name);
  const Dataset data = training_split(whole);
  Dataset result = recipe.folded ? fold_classes(data, options.merge) : data;
  if (!recipe.empties && !recipe.collages) return result;
  const std::vector<LabelledImage> empties = negatives != nullptr
                                                 ? empties_of(training_split(*negatives), data)
                                                 : std::vector<LabelledImage>{};
  if (empties.empty())
    fail<UsageError>("the configuration {} needs negatives: other images without boxes", name);
  if (recipe.collages) {
    const int usual = recipe.empties ? kNemoCollages : options.count.value_or(kNemoCollages);
    add_collages(result, empties, options.collages.value_or(usual), options.seed);
  }
  if (recipe.empties) add_empties(result, empties, options, recipe.dummies);
  return result;
}

}  // namespace firesight
