/// A run's replies.jsonl. It only grows: by a line that names the model whenever a run starts, and
/// by a line for each request that ends.
#pragma once

#include <mutex>

#include "firesight/base/language_model.hpp"
#include "scene/json_lines.hpp"

namespace firesight::scene {

struct LoggedReply {
  std::string id;      ///< Of the question or picture.
  std::string prompt;  ///< Which kind: an input's name, "relevance" or "annotation".
  int rotation = 0;
  std::string fingerprint;  ///< Of the words that were sent, and of the picture's file name.
  Reply reply;
  std::string digest{};     ///< From `request_digest`. Replies of 0.4.0 and before have none.
  std::string questions{};  ///< When it is read: the `questions` of the header above it.

  static LoggedReply from(const Json& row);
};

/// Changes with the words of a request and with the file name of its picture. It serves where a
/// reply has no digest, or a run is scored without its pictures.
std::string fingerprint(std::string_view text, const std::filesystem::path& image);

struct RunHeader {
  std::string model, settings;
  std::string questions;  ///< Relative to the run. Empty where the run writes questions.
};

using UseReply = std::function<void(const LoggedReply&, LinePlace)>;

std::filesystem::path log_path(const std::filesystem::path& run);

/// Gives the latest header. `use` may be empty.
RunHeader read_log(const std::filesystem::path& run, const UseReply& use);

/// Adds to a log, which no other process may then add to. Any thread may append.
class ReplyLog {
 public:
  /// Hands `use` the earlier replies. Throws UsageError if they are another model's.
  ReplyLog(const std::filesystem::path& run, const RunHeader& header, const UseReply& use);

  /// The line is with the system when this returns, so that no kill can lose it.
  LinePlace append(const LoggedReply& entry);
  /// Waits until the lines are on the disk.
  void flush();

 private:
  LinePlace write(std::string_view line);
  [[noreturn]] void cannot_write() const;

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_{nullptr, std::fclose};
  std::mutex mutex_;
  int64_t size_ = 0;
};

}  // namespace firesight::scene
