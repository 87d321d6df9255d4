/// A question set that stays on disk: memory holds only where each question lies.
#pragma once

#include <deque>
#include <mutex>
#include <span>

#include "firesight/base/progress.hpp"
#include "scene/question_json.hpp"

namespace firesight::scene {

/// Questions are numbered in the order of the file, and images as they first appear. Any thread
/// may read.
class QuestionFile {
 public:
  /// Checks every line.
  explicit QuestionFile(const std::filesystem::path& path, const ProgressCallback& progress = {});

  [[nodiscard]] uint32_t size() const { return entries_.size(); }
  [[nodiscard]] Question operator[](uint32_t number) const;
  [[nodiscard]] std::optional<uint32_t> find(const std::string& id) const;
  [[nodiscard]] int rotations(uint32_t number) const { return entries_[number].rotations; }

  [[nodiscard]] uint32_t images() const { return image_starts_.size() - 1; }
  [[nodiscard]] std::span<const uint32_t> about(uint32_t image) const;
  /// The identity of a question's picture (see `identify_picture`). Each file is read once.
  [[nodiscard]] std::string picture(uint32_t number) const;

  /// Throws UsageError unless every question names its scenario.
  void require_scenarios() const;
  [[nodiscard]] const std::filesystem::path& path() const { return lines_.path(); }

 private:
  struct Entry {
    LinePlace place;
    size_t id_hash;
    uint32_t image;
    int rotations;
  };

  JsonLines lines_;
  std::deque<Entry> entries_;
  std::vector<uint32_t> by_id_, by_image_, image_starts_;
  std::optional<std::string> without_scenario_;
  mutable std::mutex mutex_;
  mutable std::vector<std::string> pictures_;
};

}  // namespace firesight::scene
