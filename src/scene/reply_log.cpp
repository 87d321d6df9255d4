#include "scene/reply_log.hpp"

#include <sys/file.h>
#include <unistd.h>

#include "base/checksum.hpp"
#include "firesight/base/file.hpp"
#include "firesight/scene/question.hpp"

namespace firesight::scene {
namespace fs = std::filesystem;
namespace {

/// Even with every byte escaped, a reply's two texts then fit a line.
constexpr size_t kMaxTextBytes = 1 << 20;

struct LogState {
  std::optional<RunHeader> latest, answered;  ///< `answered` is the last that a reply came under.
  int64_t size = 0;
};

/// `connect` ends its settings with the extra fields, whose order and spacing change no request.
std::string comparable(std::string_view settings) {
  constexpr std::string_view kExtra = "extra ";
  const size_t place = settings.find(kExtra);
  if (place == std::string_view::npos) return std::string(settings);
  const Json extra = Json::parse(settings.substr(place + kExtra.size()), nullptr, false);
  if (!extra.is_object()) return std::string(settings);
  return std::string(settings.substr(0, place + kExtra.size())) + dump_json(extra);
}

LogState scan(const fs::path& path, const UseReply& use) {
  LogState state;
  const auto read = [&](const Json& row, LinePlace place) {
    if (row.contains("settings")) {
      state.latest = {text_in(row, "model"), text_in(row, "settings"), text_in(row, "questions")};
      return;
    }
    if (!state.latest) fail("it is no log of replies that firesight wrote");
    LoggedReply entry = LoggedReply::from(row);
    entry.questions = state.latest->questions;
    if (!entry.reply.failed()) state.answered = state.latest;
    if (use) use(entry, place);
  };
  state.size = JsonLines(path).each(read, /*may_be_torn=*/true);
  return state;
}

}  // namespace

LoggedReply LoggedReply::from(const Json& row) {
  return with_json_errors([&] {
    LoggedReply entry{
        text_in(row, "id"),
        row.at("prompt"),
        row.value("rotation", 0),
        row.at("fingerprint"),
        {row.value("text", ""), row.value("reasoning", ""), row.value("finish_reason", ""),
         row.value("model", ""), row.value("error", "")},
        row.value("digest", "")};
    if (entry.rotation < 0 || entry.rotation >= kMaxOptions) fail("\"rotation\" is out of range");
    return entry;
  });
}

std::string fingerprint(std::string_view text, const fs::path& image) {
  Checksum sum;
  sum.add(text);
  sum.add(image.filename().string());
  return sum.text();
}

fs::path log_path(const fs::path& run) { return run / "replies.jsonl"; }

RunHeader read_log(const fs::path& run, const UseReply& use) {
  const LogState state = scan(log_path(run), use);
  if (!state.latest) fail("{}: it is empty", log_path(run).string());
  return *state.latest;
}

ReplyLog::ReplyLog(const fs::path& run, const RunHeader& header, const UseReply& use)
    : path_(log_path(run)) {
  std::error_code error;
  if (!run.empty()) fs::create_directories(run, error);
  if (error) fail("{}: cannot write: {}", run.string(), error.message());
  stream_.reset(std::fopen(path_.c_str(), "a+be"));
  if (!stream_) cannot_write();
  const int descriptor = ::fileno(stream_.get());
  if (::flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    fail("{}: another process is writing this run", run.string());

  const auto [latest, earlier, size] = scan(path_, use);
  // A stranger's single line without a line end must not be taken for a torn one, and cut off.
  constexpr std::string_view kStart = R"({"version":)";
  if (!latest && !kStart.starts_with(read_head(path_, kStart.size())))
    fail<UsageError>("{}: it is no log of replies that firesight wrote", path_.string());
  if (earlier && earlier->questions.empty() != header.questions.empty())
    fail<UsageError>("{}: it holds a run of another command; name a new folder", run.string());
  if (earlier && (earlier->model != trim(header.model) ||
                  comparable(earlier->settings) != comparable(trim(header.settings)))) {
    fail<UsageError>("{}: it holds replies of {} ({}), not of {} ({}); name a new folder",
                     run.string(), printable(earlier->model, 200),
                     printable(earlier->settings, 400), header.model, header.settings);
  }
  size_ = size;
  char last = '\n';
  if (::ftruncate(descriptor, size_) != 0 ||
      (size_ > 0 && ::pread(descriptor, &last, 1, size_ - 1) < 0))
    cannot_write();
  if (last != '\n') write("\n");
  write(versioned_line(
      {{"model", header.model}, {"settings", header.settings}, {"questions", header.questions}}));
}

LinePlace ReplyLog::append(const LoggedReply& entry) {
  OrderedJson row{{"id", entry.id},
                  {"prompt", entry.prompt},
                  {"rotation", entry.rotation},
                  {"fingerprint", entry.fingerprint},
                  {"digest", entry.digest}};
  const Reply& reply = entry.reply;
  if (reply.failed()) {
    row["error"] = reply.error;
  } else {
    row["text"] = reply.text.substr(0, kMaxTextBytes);
    row["finish_reason"] =
        reply.text.size() > kMaxTextBytes ? "length" : reply.finish_reason.substr(0, 200);
    row["model"] = reply.model.substr(0, 200);
    if (!reply.reasoning.empty()) row["reasoning"] = reply.reasoning.substr(0, kMaxTextBytes);
  }
  return write(versioned_line(row));
}

LinePlace ReplyLog::write(std::string_view line) {
  const std::scoped_lock lock(mutex_);
  // After a write that failed midway, another would bury the torn line.
  if (std::ferror(stream_.get()) != 0 ||
      std::fwrite(line.data(), 1, line.size(), stream_.get()) != line.size() ||
      std::fflush(stream_.get()) != 0)
    cannot_write();
  size_ += std::ssize(line);
  return {size_ - line.size(), line.size() - 1};
}

void ReplyLog::flush() {
  if (::fsync(::fileno(stream_.get())) != 0) cannot_write();
}

void ReplyLog::cannot_write() const {
  fail("{}: cannot write: {}", path_.string(), std::generic_category().message(errno));
}

}  // namespace firesight::scene
