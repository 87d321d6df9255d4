#include "firesight/data/results.hpp"

#include <cmath>

#include "base/csv_text.hpp"
#include "base/json.hpp"
#include "base/rounding.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

using Record = nlohmann::ordered_json;

constexpr int kJsonlVersion = 1;
constexpr int kCsvVersion = 1;

double pixels(double value) { return rounded(value, 1e2); }
/// Upwards, so that no score in a file is under the threshold that it passed.
double score(double value) { return std::ceil(value * 1e6) / 1e6; }

}  // namespace

std::string to_jsonl(const FrameResult& result, const std::vector<std::string>& class_names) {
  const bool ok = result.error.empty();
  Record line{{"source", result.source},
              {"frame", result.frame},
              {"status", ok ? "ok" : "error"},
              {"error", ok ? Record() : Record(result.error)},
              {"boxes", Record::array()}};
  for (const Detection& found : result.detections) {
    const Box& box = found.box;
    line["boxes"].push_back(
        {{"xyxy", {pixels(box.x1), pixels(box.y1), pixels(box.x2), pixels(box.y2)}},
         {"score", score(found.score)},
         {"label", class_names.at(found.label)}});
  }
  if (ok) {
    line["width"] = result.size.width;
    line["height"] = result.size.height;
  }
  if (result.seconds) line["seconds"] = rounded(*result.seconds, 1e3);
  if (result.area_ratio) line["area_ratio"] = *result.area_ratio;
  line["version"] = kJsonlVersion;
  return dump_json(line) + '\n';
}

std::string csv_header() {
  return "source,frame,seconds,status,area_ratio,boxes,score,x1,y1,x2,y2,error,version\n";
}

std::string to_csv(const FrameResult& result) {
  const bool ok = result.error.empty();
  std::string best = ",,,,";
  if (!result.detections.empty()) {
    const auto& [box, value, label] = result.detections.front();
    best = fmt::format("{},{},{},{},{}", score(value), pixels(box.x1), pixels(box.y1),
                       pixels(box.x2), pixels(box.y2));
  }
  return fmt::format("{},{},{},{},{},{},{},{},{}\n", csv_text(result.source), result.frame,
                     result.seconds ? fmt::format("{:.3f}", *result.seconds) : "",
                     ok ? "ok" : "error",
                     result.area_ratio ? fmt::format("{:.8f}", *result.area_ratio) : "",
                     ok ? std::to_string(result.detections.size()) : "", best,
                     csv_text(result.error), kCsvVersion);
}

CocoResultsWriter::CocoResultsWriter(const fs::path& path, const DetectorInfo& detector,
                                     const Dataset* truth)
    : file_(path, OutputKind::kDetections) {
  file_.write("[");
  if (truth == nullptr) {
    for (size_t i = 0; i < detector.class_names.size(); ++i) {
      category_ids_.emplace_back(i < detector.category_ids.size() ? detector.category_ids[i]
                                                                  : static_cast<int64_t>(i) + 1);
    }
    return;
  }
  for (const std::optional<int> label : truth->labels_for(detector.class_names)) {
    category_ids_.push_back(label ? std::optional(truth->category_ids[*label]) : std::nullopt);
  }
  image_ids_.emplace();
  for (const LabelledImage& image : truth->images) {
    image_ids_->emplace(fs::path(image.file_name).lexically_normal().string(), image.id);
  }
}

// The longest ending of the path that is a file name in the annotations.
std::optional<ImageId> CocoResultsWriter::id_of(const std::string& source) const {
  if (!image_ids_) return images_;
  for (std::string path = fs::absolute(source).lexically_normal().string();;) {
    if (const auto found = image_ids_->find(path); found != image_ids_->end()) return found->second;
    const size_t slash = path.find('/');
    if (slash == std::string::npos) return std::nullopt;
    path.erase(0, slash + 1);
  }
}

bool CocoResultsWriter::knows(const std::string& source) const { return id_of(source).has_value(); }

void CocoResultsWriter::add(const FrameResult& result) {
  ++images_;
  for (const Detection& found : result.detections) {
    const auto image = id_of(result.source);
    if (!image) fail("{}: the annotations list no such image", result.source);
    const auto category = category_ids_.at(found.label);
    if (!category) continue;
    const CocoBox box = CocoBox::from(found.box);
    Record row{{"image_id", std::visit([](const auto& id) { return Record(id); }, *image)},
               {"category_id", *category},
               {"bbox", {pixels(box.x), pixels(box.y), pixels(box.width), pixels(box.height)}},
               {"score", score(found.score)},
               {"file_name", result.source}};
    if (result.seconds) row["frame"] = result.frame;
    file_.write((rows_++ == 0 ? "\n" : ",\n") + dump_json(row));
  }
}

void CocoResultsWriter::finish(bool partial) {
  file_.write("\n]\n");
  file_.commit(partial);
}

}  // namespace firesight
