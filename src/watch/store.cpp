#include "watch/store.hpp"

#include "core/wait.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

constexpr int kFormatVersion = 1;
constexpr double kReserveBytes = 8 << 20;
constexpr size_t kPicturesInMemory = 200;
constexpr double kAsideSeconds = 3600;

constexpr std::array kSchema{
    "CREATE TABLE messages (number INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, kind TEXT NOT "
    "NULL, "
    "camera TEXT NOT NULL, event TEXT NOT NULL, summary TEXT NOT NULL, json TEXT NOT NULL, "
    "stored REAL NOT NULL, jpeg BLOB)",
    "CREATE INDEX by_event ON messages (event, kind)",
    "CREATE INDEX by_kind ON messages (kind)",
    "CREATE TABLE stills (number INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE, time REAL "
    "NOT NULL, jpeg BLOB NOT NULL)",
    "CREATE INDEX stills_by_number ON stills (number)",
    "CREATE TABLE unsent (sink TEXT NOT NULL, number INTEGER NOT NULL, PRIMARY KEY (sink, number)) "
    "WITHOUT ROWID",
    "CREATE INDEX unsent_by_number ON unsent (number)",
    "CREATE TABLE cameras (name TEXT PRIMARY KEY, memory TEXT NOT NULL)",
    "CREATE TABLE reserve (bytes BLOB)",
    "PRAGMA user_version = 1"};

fs::path file_in(const fs::path& folder) { return folder / "alerts.sqlite"; }

/// 0 for a new file.
int version_of(const Database& database) {
  const auto version = static_cast<int>(database.number("PRAGMA user_version"));
  if (version > kFormatVersion) fail("it is from a newer firesight; upgrade to open it");
  return version;
}

/// From the columns id, kind, camera, event, summary, json and jpeg.
Message to_message(const Statement& row) {
  return {row.text(0), row.text(1), row.text(2), row.text(3),
          row.text(4), row.text(5), row.text(6)};
}

}  // namespace

template <class Work>
bool Store::attempt(const Work& work) const {
  try {
    work();
    return true;
  } catch (const Error& error) {
    error_ = error.what();
    return false;
  }
}

Store::Store(const WatchOptions& options, std::vector<std::string> sinks)
    : options_(options),
      sinks_(std::move(sinks)),
      lock_(options.store, "another watcher is using this store"),
      database_(naming(file_in(options.store), [&] {
        return Database(file_in(options.store), SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
      })) {
  naming(file_in(options.store), [&] { open(); });
  tidy();
}

void Store::open() {
  const int version = version_of(database_);
  database_.run("PRAGMA journal_mode = WAL");
  database_.run("PRAGMA synchronous = FULL");
  database_.run("PRAGMA secure_delete = FAST");
  database_.run("PRAGMA temp_store = MEMORY");
  database_.run("PRAGMA foreign_keys = ON");
  if (version == 0) {
    database_.transaction([&] {
      for (const char* sql : kSchema) database_.run(sql);
    });
  }
  // What waits for a sink that is gone goes to those that are here.
  std::vector<std::string> stored;
  database_.each([&](const Statement& row) { stored.push_back(row.text(0)); },
                 "SELECT DISTINCT sink FROM unsent");
  for (const std::string& gone : stored) {
    if (sinks_.empty() || std::ranges::count(sinks_, gone) > 0) continue;
    database_.transaction([&] {
      for (const std::string& sink : sinks_) {
        database_.run("INSERT OR IGNORE INTO unsent SELECT ?, number FROM unsent WHERE sink = ?",
                      sink, gone);
      }
      database_.run("DELETE FROM unsent WHERE sink = ?", gone);
    });
  }
}

std::map<std::string, std::string> Store::memories() const {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, std::string> all;
  database_.each([&](const Statement& row) { all[row.text(0)] = row.text(1); },
                 "SELECT name, memory FROM cameras");
  return all;
}

double Store::free_bytes() const {
  return database_.number(
      "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size");
}

double Store::used_bytes() const {
  return database_.number(
             "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size") -
         free_bytes();
}

void Store::insert(const Entry& entry) {
  for (const Message& message : entry.messages) {
    if (database_.number("SELECT 1 FROM messages WHERE id = ?", message.id) > 0) continue;
    // The last room is for the alerts themselves, and past the limit only a start has a picture.
    const bool room = !(cramped_ && free_bytes() < kReserveBytes / 2) &&
                      (message.kind == "start" || used_bytes() < options_.max_megabytes * 1e6);
    database_.run("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", message.id,
                  message.kind, message.camera, message.event, message.summary, message.json,
                  wall_seconds(), Blob{room ? std::string_view(message.jpeg) : ""});
    for (const auto& [time, jpeg] : message.stills) {
      if (cramped_ || jpeg.empty() || used_bytes() > options_.max_megabytes * 1e6) break;
      database_.run("INSERT INTO stills SELECT number, ?, ? FROM messages WHERE id = ?", time,
                    Blob{jpeg}, message.id);
    }
    if (entry.history) continue;
    for (const std::string& sink : sinks_) {
      database_.run("INSERT INTO unsent SELECT ?, number FROM messages WHERE id = ?", sink,
                    message.id);
    }
  }
  if (!entry.camera.empty())
    database_.run("INSERT OR REPLACE INTO cameras VALUES (?, ?)", entry.camera, entry.memory);
}

void Store::flush() {
  if (unwritten_.empty() && unrecorded_.empty()) return;
  const bool written = attempt([&] {
    database_.transaction([&] {
      for (const Entry& entry : unwritten_) insert(entry);
      for (const auto& [sink, id] : unrecorded_) {
        database_.run(
            "DELETE FROM unsent WHERE sink = ? AND number = (SELECT number FROM messages WHERE id "
            "= ?)",
            sink, id);
      }
    });
  });
  if (!written) return;
  unwritten_.clear();
  unrecorded_.clear();
  error_.clear();
}

void Store::write(Entry entry) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(unwritten_, [&](const Entry& old) {
    return old.messages.empty() && old.camera == entry.camera;
  });
  if (unwritten_.size() > kPicturesInMemory) {
    for (Message& message : entry.messages) {
      message.jpeg = {};
      message.stills = {};
    }
  }
  const bool pictured = !entry.messages.empty();
  unwritten_.push_back(std::move(entry));
  flush();
  if (pictured) attempt([&] { reserve(); });
}

// Free pages in the file, and the length of the log, are space that no other program can take.
void Store::reserve() {
  if (free_bytes() >= kReserveBytes * 3 / 4) return;
  std::error_code error;
  cramped_ = static_cast<double>(fs::space(options_.store, error).available) < 3 * kReserveBytes;
  if (cramped_) return;
  database_.transaction(
      [&] { database_.run("INSERT INTO reserve VALUES (zeroblob(?))", kReserveBytes); });
  database_.run("DELETE FROM reserve");
  database_.run("PRAGMA wal_checkpoint(RESTART)");
}

// A start stays as long as its event is open.
void Store::prune() {
  const double too_old = wall_seconds() - options_.keep_days * 86400;
  const double limit = options_.max_megabytes * 1e6;
  constexpr auto kRemove =
      "DELETE FROM messages WHERE number IN (SELECT number FROM messages m WHERE stored < ? AND "
      "number NOT IN (SELECT number FROM unsent) AND (kind != 'start' OR NOT EXISTS (SELECT 1 FROM "
      "cameras WHERE name = m.camera AND instr(memory, m.event))) ORDER BY number LIMIT ?) "
      "RETURNING 1";
  while (database_.number(kRemove, too_old, 100) > 0) {
  }
  while (used_bytes() > limit && database_.number(kRemove, HUGE_VAL, 4) > 0) {
  }
}

void Store::tidy() {
  const std::scoped_lock lock(mutex_);
  attempt([&] { prune(); });
  attempt([&] { reserve(); });
  flush();
}

std::optional<Message> Store::next_for(const std::string& sink) const {
  const std::scoped_lock lock(mutex_);
  const auto due = [&](const std::string& id) {
    const auto aside = aside_.find({sink, id});
    return !unrecorded_.contains({sink, id}) &&
           (aside == aside_.end() || aside->second <= steady_seconds());
  };
  std::optional<Message> next;
  const auto skipped = static_cast<double>(unrecorded_.size() + aside_.size());
  attempt([&] {
    database_.each(
        [&](const Statement& row) {
          if (next || !due(row.text(0))) return;
          database_.each(
              [&](const Statement& whole) { next = to_message(whole); },
              "SELECT id, kind, camera, event, summary, json, jpeg FROM messages WHERE id = ?",
              row.text(0));
        },
        "SELECT id FROM unsent JOIN messages USING (number) WHERE sink = ? ORDER BY number LIMIT ?",
        sink, skipped + 1);
  });
  for (const Entry& entry : unwritten_) {
    for (const Message& message : entry.messages) {
      if (!next && !entry.history && due(message.id)) next = message;
    }
  }
  return next;
}

void Store::delivered(const std::string& sink, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  unrecorded_.emplace(sink, id);
  aside_.erase({sink, id});
  flush();
}

void Store::refused(const std::string& sink, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  aside_[{sink, id}] = steady_seconds() + kAsideSeconds;
}

std::optional<Message> Store::without_opinion() const {
  const std::scoped_lock lock(mutex_);
  std::optional<Message> found;
  if (!unwritten_.empty()) return found;  // an opinion may be among them
  attempt([&] {
    database_.each(
        [&](const Statement& row) { found = to_message(row); },
        "SELECT id, kind, camera, event, summary, json, jpeg FROM messages m WHERE kind = 'start' "
        "AND NOT EXISTS (SELECT 1 FROM messages WHERE event = m.event AND kind IN ('opinion', "
        "'end')) AND length(jpeg) > 0 ORDER BY number DESC LIMIT 1");
  });
  return found;
}

std::vector<StoredEvent> Store::recent_events(int count) const {
  const std::scoped_lock lock(mutex_);
  std::vector<StoredEvent> events;
  for (const Entry& entry : unwritten_) {
    for (const Message& message : entry.messages) {
      if (message.kind == "start") events.insert(events.begin(), {message, false, false, {}});
    }
  }
  attempt([&] {
    database_.each(
        [&](const Statement& row) {
          events.push_back({to_message(row), row.number(7) > 0, row.number(8) > 0, row.text(9)});
        },
        "SELECT id, kind, camera, event, summary, json, NULL, length(jpeg), (SELECT 1 FROM "
        "messages WHERE "
        "event = m.event AND kind = 'end'), (SELECT summary FROM messages WHERE event = m.event "
        "AND "
        "kind = 'opinion') FROM messages m WHERE kind = 'start' ORDER BY number DESC LIMIT ?",
        count);
  });
  return events;
}

std::string Store::picture(const std::string& id) const {
  const std::scoped_lock lock(mutex_);
  std::string jpeg;
  attempt([&] {
    database_.each([&](const Statement& row) { jpeg = row.text(0); },
                   "SELECT jpeg FROM messages WHERE id = ?", id);
  });
  return jpeg;
}

void Store::report(WatchStatus& status) const {
  const std::scoped_lock lock(mutex_);
  for (const Entry& entry : unwritten_) status.unstored += std::ssize(entry.messages);
  attempt([&] {
    status.store_bytes = static_cast<int64_t>(used_bytes());
    for (SinkStatus& sink : status.sinks) {
      sink.waiting = static_cast<int64_t>(database_.number(
                         "SELECT count(*) FROM unsent WHERE sink = ?", sink.name)) +
                     status.unstored - std::ranges::count(unrecorded_, sink.name, &Delivery::first);
    }
  });
  status.store_error = error_.empty() && cramped_ ? "the disk is nearly full" : error_;
}

void read_messages(const fs::path& store, const std::function<void(const Message&)>& use) {
  naming(file_in(store), [&] {
    const Database database(file_in(store), SQLITE_OPEN_READONLY);
    if (version_of(database) == 0) fail("it is not a watcher's store");
    const auto give = [&](const Statement& row) {
      Message message = to_message(row);
      database.each(
          [&](const Statement& still) {
            message.stills.push_back({still.number(0), still.text(1)});
          },
          "SELECT time, jpeg FROM stills WHERE number = ? ORDER BY time", row.number(7));
      use(message);
    };
    database.each(give,
                  "SELECT id, kind, camera, event, summary, json, jpeg, number FROM messages ORDER "
                  "BY number");
  });
}

}  // namespace firesight
