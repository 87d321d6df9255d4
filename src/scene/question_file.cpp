#include "scene/question_file.hpp"

#include <numeric>
#include <unordered_map>

#include "scene/picture_identity.hpp"

namespace firesight::scene {
namespace fs = std::filesystem;
namespace {

constexpr size_t kMaxQuestions = 50'000'000, kProgressStep = 4096;

size_t hash_of(const std::string& text) { return std::hash<std::string>()(text); }

Question numbered(Question question, size_t number) {
  if (question.id.empty()) question.id = std::to_string(number);
  return question;
}

}  // namespace

QuestionFile::QuestionFile(const fs::path& path, const ProgressCallback& progress) : lines_(path) {
  const fs::path folder = path.parent_path();
  std::unordered_map<size_t, uint32_t> images;
  lines_.each([&](const Json& row, LinePlace place) {
    if (size() == kMaxQuestions) fail("the limit is {} questions", kMaxQuestions);
    if (progress && size() % kProgressStep == 0) progress({"read", size(), 0, {}});
    const Question question = numbered(read_question(row, folder), size());
    if (question.scenario.empty() && !without_scenario_) without_scenario_ = question.id;
    const auto image = images.emplace(hash_of(question.image), images.size()).first;
    entries_.push_back({place, hash_of(question.id), image->second, count_rotations(question)});
  });
  if (entries_.empty()) fail("{}: it holds no questions", path.string());

  pictures_.resize(images.size());
  by_id_.resize(size());
  std::iota(by_id_.begin(), by_id_.end(), 0);
  by_image_ = by_id_;
  std::ranges::sort(by_id_, {}, [&](uint32_t i) { return std::pair(entries_[i].id_hash, i); });
  std::ranges::sort(by_image_, {}, [&](uint32_t i) { return std::pair(entries_[i].image, i); });
  image_starts_.assign(images.size() + 1, 0);
  for (const Entry& entry : entries_) ++image_starts_[entry.image + 1];
  std::partial_sum(image_starts_.begin(), image_starts_.end(), image_starts_.begin());

  const auto twin =
      std::ranges::adjacent_find(by_id_, {}, [&](uint32_t i) { return entries_[i].id_hash; });
  if (twin == by_id_.end()) return;
  lines_.each([&, again = twin[1]](const Json&, LinePlace place) {
    if (place.offset == entries_[again].place.offset)
      fail("an earlier question has the id \"{}\" too", printable((*this)[again].id, 60));
  });
}

Question QuestionFile::operator[](uint32_t number) const {
  Question question =
      numbered(read_question(lines_.at(entries_[number].place), path().parent_path()), number);
  if (hash_of(question.id) != entries_[number].id_hash)
    fail("{}: it was changed while it was in use", path().string());
  return question;
}

std::optional<uint32_t> QuestionFile::find(const std::string& id) const {
  const auto found = std::ranges::equal_range(by_id_, hash_of(id), {},
                                              [&](uint32_t i) { return entries_[i].id_hash; });
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::span<const uint32_t> QuestionFile::about(uint32_t image) const {
  return {by_image_.begin() + image_starts_[image], by_image_.begin() + image_starts_[image + 1]};
}

std::string QuestionFile::picture(uint32_t number) const {
  std::string& known = pictures_[entries_[number].image];
  if (const std::scoped_lock lock(mutex_); !known.empty()) return known;
  const std::string found = identify_picture((*this)[number].image);
  const std::scoped_lock lock(mutex_);
  if (known.empty()) known = found;
  return known;
}

void QuestionFile::require_scenarios() const {
  if (!without_scenario_) return;
  fail<UsageError>("{}: the prompt is to name the scenario, but question \"{}\" has none",
                   path().string(), printable(*without_scenario_, 60));
}

void read_questions(const fs::path& path, const std::function<void(const Question&)>& use) {
  const QuestionFile file(path);
  for (uint32_t number = 0; number < file.size(); ++number) use(file[number]);
}

}  // namespace firesight::scene
