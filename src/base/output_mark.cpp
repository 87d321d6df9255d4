#include "base/output_mark.hpp"

#include <sys/xattr.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <vector>

#include "base/checksum.hpp"
#include "firesight/base/error.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

constexpr int kMarkVersion = 1;
constexpr auto kAttribute = "user.firesight";
constexpr int64_t kHeadBytes = 4 << 20;
constexpr size_t kMaxMarkBytes = 64;

/// In the order of OutputKind. Marks hold these names.
constexpr std::array<std::string_view, 6> kKindNames{"report",  "detections", "drawing",
                                                     "picture", "model",      "labels"};

fs::path sidecar_of(const fs::path& file) {
  return file.parent_path() / ".firesight" / file.filename();
}

/// Not the time of change, which copies lose and some file systems round.
std::string content_of(const fs::path& file, std::string_view head) {
  Checksum sum;
  sum.add(head);
  std::error_code ignored;
  return fmt::format("{} {}", fs::file_size(file, ignored), sum.text());
}

std::string mark_for(std::string_view kind, const std::string& content) {
  return fmt::format("{} {} {}", kMarkVersion, kind, content);
}

std::string read_mark(const fs::path& file) {
  std::string mark(kMaxMarkBytes, '\0');
  std::streamsize size = ::getxattr(file.c_str(), kAttribute, mark.data(), mark.size());
  if (size < 0) size = std::ifstream(sidecar_of(file)).read(mark.data(), std::ssize(mark)).gcount();
  mark.resize(size);
  return mark;
}

struct Format {
  OutputKind kind;
  std::string_view start;
  std::vector<std::string_view> parts{};  ///< What else its head holds.
  /// A run goes on from this file, so it stays firesight's when a backup is copied over it.
  bool resumed = false;
  size_t offset = 0;  ///< Of `start`.
};

const Format* format_of(std::string_view head) {
  using enum OutputKind;
  static const std::vector<Format> formats{
      {kModel, "{\"", {R"("__metadata__":{)", R"("firesight.crc32":")"}, true, 8},
      {kDetections, R"({"source":")", {R"(,"frame":)", R"(,"status":")", R"(,"boxes":[)"}},
      {kDetections, "source,frame,seconds,status,area_ratio,boxes,score,"},
      {kDetections, "[\n{\"image_id\":", {R"(,"score":)", R"(,"file_name":")"}},
      {kDetections, "[\n]\n"},
      {kReport,
       R"(<!doctype html><html lang="en"><meta charset="utf-8"><meta http-equiv=)",
       {"default-src 'none'; img-src data:; style-src 'unsafe-inline'"}},
      {kReport, "{\n \"version\": 1,\n \"settings\": {", {R"("positive_images": )"}},
      {kReport, "{\n \"version\": 1,\n \"difference\": {"},
      {kReport, "{\n \"version\": 1,\n \"fires\": [", {R"("miss_minutes": )"}},
      {kReport, "{\n \"version\": 1,\n \"sets\": [", {R"("empty_images": )"}},
      {kReport, "{\n \"version\": 1,\n \"cells\": [", {R"("configuration": )"}},
      {kReport, "{", {R"("version": )", R"("plan": {)", R"("negatives": )"}, true},
      {kReport, R"({"recordings":[{"errors":[)"},
      {kReport, "{\"", {R"("camera": ")", R"("kind": ")", R"("summary": ")", "\"version\": 1}\n"}},
      {kReport, "method,frame,", {",true_area,version\n"}},
      {kReport, R"({"version": 1, "zero_shot": )"},
      {kReport, R"({"version":1,"model":")", {R"(,"served_by":[)"}},
      {kReport, R"({"version":1,"id":")", {R"(","image":")"}}};
  const auto found = std::ranges::find_if(formats, [&](const Format& format) {
    const auto holds = [&](std::string_view part) { return head.find(part) != head.npos; };
    return head.size() > format.offset && head.substr(format.offset).starts_with(format.start) &&
           std::ranges::all_of(format.parts, holds);
  });
  return found == formats.end() ? nullptr : &*found;
}

}  // namespace

void mark_output(const fs::path& written, const fs::path& target, OutputKind kind) {
  const std::string mark =
      mark_for(name_of(kind), content_of(written, read_head(written, kHeadBytes)));
  if (::setxattr(written.c_str(), kAttribute, mark.data(), mark.size(), 0) == 0) return;
  const fs::path sidecar = sidecar_of(target);
  std::error_code ignored;
  fs::create_directory(sidecar.parent_path(), ignored);
  fs::remove(sidecar, ignored);  // so that no link is followed
  std::ofstream(sidecar) << mark;
}

Origin origin_of(const fs::path& file) {
  std::string head;
  try {
    head = read_head(file, kHeadBytes);
  } catch (const Error&) {
    return {};
  }
  const std::string mark = read_mark(file);
  const std::string content = content_of(file, head);
  for (size_t i = 0; i < kKindNames.size(); ++i) {
    if (mark == mark_for(kKindNames[i], content)) return {static_cast<OutputKind>(i)};
  }
  const Format* format = format_of(head);
  if (format != nullptr && (mark.empty() || format->resumed)) return {format->kind};
  return {std::nullopt, !mark.empty()};
}

std::string_view name_of(OutputKind kind) { return kKindNames.at(static_cast<size_t>(kind)); }

}  // namespace firesight
