/// Which picture a stored reply, vote or decision was about.
#pragma once

#include <map>
#include <unordered_map>

#include "scene/reply_log.hpp"

namespace firesight::scene {

/// The digest of the file's bytes. One that cannot be read is known by its name instead.
std::string identify_picture(const std::filesystem::path& path);
/// Whether such an identity comes from the bytes.
bool is_by_content(std::string_view picture);

/// Changes with the words of a request and with its picture's identity, which is empty for none.
std::string request_digest(std::string_view text, std::string_view picture);

/// Up to 0.4.0 a reply knew its picture by file name alone. It is taken to be about the picture
/// that the run's own questions or captions point to. `save` fixes those pictures' digests in the
/// run's pictures.jsonl, so that any later change shows.
class OldPictures {
 public:
  explicit OldPictures(std::filesystem::path run);

  /// Whether a reply without a digest was about `picture`. If nothing tells, it was.
  bool matches(const LoggedReply& entry, const std::string& picture);
  /// For the process that holds the log.
  void save();

 private:
  using Paths = std::unordered_map<std::string, std::filesystem::path>;

  /// The pictures by id in a question file, or without one in what `generate` wrote.
  const Paths& listed_in(const std::string& questions);

  std::filesystem::path run_;
  std::map<std::pair<std::string, std::string>, std::string>
      pictures_;  ///< By question file and id.
  std::map<std::string, Paths> lists_;
  std::map<std::filesystem::path, std::string> digests_;
  bool grown_ = false;
};

}  // namespace firesight::scene
