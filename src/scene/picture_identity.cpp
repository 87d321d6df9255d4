#include "scene/picture_identity.hpp"

#include "base/digest.hpp"
#include "firesight/base/file.hpp"
#include "firesight/scene/question.hpp"

namespace firesight::scene {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kUnread = "unread:";

fs::path pictures_path(const fs::path& run) { return run / "pictures.jsonl"; }

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

}  // namespace

std::string identify_picture(const fs::path& path) {
  try {
    return digest_file(path);
  } catch (const Error&) {  // asking about it will give the cause
    return fmt::format("{}{}", kUnread, path.filename().string());
  }
}

bool is_by_content(std::string_view picture) { return !picture.starts_with(kUnread); }

std::string request_digest(std::string_view text, std::string_view picture) {
  return digest(fmt::format("{}\n{}", picture, text));
}

OldPictures::OldPictures(fs::path run) : run_(std::move(run)) {
  if (!is_file(pictures_path(run_))) return;
  JsonLines(pictures_path(run_)).each([&](const Json& row, LinePlace) {
    pictures_[{text_in(row, "questions"), text_in(row, "id")}] = text_in(row, "picture");
  });
}

bool OldPictures::matches(const LoggedReply& entry, const std::string& picture) {
  const std::pair key(entry.questions, entry.id);
  if (const auto known = pictures_.find(key); known != pictures_.end())
    return known->second == picture;
  const Paths& paths = listed_in(entry.questions);
  std::string asked = picture;
  if (const auto listed = paths.find(entry.id); listed != paths.end()) {
    std::string& found = digests_[listed->second];
    if (found.empty()) found = identify_picture(listed->second);
    if (is_by_content(found)) asked = found;
  }
  if (is_by_content(asked)) {
    pictures_[key] = asked;
    grown_ = true;
  }
  return asked == picture;
}

const OldPictures::Paths& OldPictures::listed_in(const std::string& questions) {
  const auto [list, is_new] = lists_.try_emplace(questions);
  Paths& paths = list->second;
  if (!is_new) return paths;
  if (!questions.empty()) {
    try {
      read_questions(run_ / questions, [&](const Question& each) { paths[each.id] = each.image; });
    } catch (const Error&) {
      paths.clear();  // the file has moved or is broken, and another takes its place
    }
    return paths;
  }
  for (const char* name : {"captions.jsonl", "skipped.jsonl"}) {
    if (!is_file(run_ / name)) continue;
    JsonLines(run_ / name).each([&](const Json& row, LinePlace) {
      paths[text_in(row, "id")] = run_ / text_in(row, "image");
    });
  }
  return paths;
}

void OldPictures::save() {
  if (!grown_) return;
  std::string lines;
  for (const auto& [key, picture] : pictures_)
    lines += versioned_line({{"questions", key.first}, {"id", key.second}, {"picture", picture}});
  write_file(pictures_path(run_), lines);
  grown_ = false;
}

}  // namespace firesight::scene
