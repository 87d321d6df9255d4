#include "watch/store_file.hpp"

#include <sys/stat.h>

#include "base/json.hpp"
#include "watch/messages.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

constexpr int kFormatVersion = 2;
constexpr double kDaySeconds = 86400;

constexpr std::array kFormat1{
    "CREATE TABLE messages (number INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, "
    "kind TEXT NOT NULL, camera TEXT NOT NULL, event TEXT NOT NULL, summary TEXT NOT NULL, "
    "json TEXT NOT NULL, stored REAL NOT NULL, jpeg BLOB)",
    "CREATE INDEX by_event ON messages (event, kind)",
    "CREATE INDEX by_kind ON messages (kind)",
    "CREATE TABLE stills (number INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE, "
    "time REAL NOT NULL, jpeg BLOB NOT NULL)",
    "CREATE INDEX stills_by_number ON stills (number)",
    "CREATE TABLE unsent (sink TEXT NOT NULL, number INTEGER NOT NULL, "
    "PRIMARY KEY (sink, number)) WITHOUT ROWID",
    "CREATE INDEX unsent_by_number ON unsent (number)",
    "CREATE TABLE cameras (name TEXT PRIMARY KEY, memory TEXT NOT NULL)",
    "CREATE TABLE reserve (bytes BLOB)"};

// The marks have tables of their own, as to change a message's row would write its picture again.
constexpr std::array kToFormat2{
    "CREATE TABLE queues (sink TEXT PRIMARY KEY, identities TEXT NOT NULL, "
    "parked INTEGER NOT NULL)",
    "CREATE TABLE taken (number INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE)",
    "CREATE TABLE history (number INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE)",
    "CREATE TABLE damaged_memories (camera TEXT NOT NULL, memory BLOB)",
    "CREATE TABLE clock (one INTEGER PRIMARY KEY, own REAL NOT NULL, wall REAL NOT NULL)",
    "INSERT INTO clock SELECT 1, stored, stored FROM messages ORDER BY number DESC LIMIT 1",
    "CREATE TRIGGER unqueue AFTER DELETE ON messages "
    "BEGIN DELETE FROM unsent WHERE number = old.number; END",
    "PRAGMA user_version = 2"};

/// 0 for a new file.
int version_of(const Database& database) {
  const auto version = static_cast<int>(database.number("PRAGMA user_version"));
  if (version < 0 || version > 1000) fail<DamagedDatabase>("its format version is {}", version);
  if (version > kFormatVersion)
    fail<NewerStore>("it is from a newer firesight; upgrade to open it");
  return version;
}

/// From the columns id, kind, camera, event, summary, json, stored and jpeg. Damaged JSON is made
/// anew from the others, and `damaged` is set.
Message to_message(const Statement& row, bool* damaged = nullptr) {
  Message message{row.text(0), row.text(1), row.text(2), row.text(3),
                  row.text(4), row.text(5), row.text(7)};
  if (is_intact(message)) return message;
  if (damaged != nullptr) *damaged = true;
  // An id goes into a header and into file names.
  std::ranges::replace_if(message.id, [](char c) { return c < '-' || c > 'z' || c == '/'; }, '_');
  Json json{{"version", 1},
            {"id", message.id},
            {"kind", message.kind},
            {"camera", message.camera},
            {"time", utc_text(std::clamp(row.number(6), 0.0, 1e10))},
            {"summary", message.summary},
            {"damaged", true}};
  if (message.kind == "start" || !message.event.empty()) json["event"] = {{"id", message.event}};
  message.json = dump_json(json);
  return message;
}

/// None for a damaged text, so that the queue counts as that of a sink that has left.
std::vector<std::string> to_identities(const std::string& text) {
  const Json list = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!list.is_array() || !std::ranges::all_of(list, &Json::is_string)) return {};
  return list.get<std::vector<std::string>>();
}

}  // namespace

StoreFile::StoreFile(const WatchOptions& options, const StoreSettings& settings)
    : options_(options),
      settings_(settings),
      database_(path_in(options.store), SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE) {
  const int version = version_of(database_);
  database_.run("PRAGMA journal_mode = WAL");
  database_.run("PRAGMA synchronous = FULL");
  database_.run("PRAGMA secure_delete = FAST");
  database_.run("PRAGMA temp_store = MEMORY");
  database_.run("PRAGMA foreign_keys = ON");
  if (version < kFormatVersion) {
    database_.transaction([&] {
      if (version == 0) {
        for (const char* sql : kFormat1) database_.run(sql);
      }
      for (const char* sql : kToFormat2) database_.run(sql);
    });
  }
  start_clock();
  inodes_ = inodes();
}

// Only the wall clock can say how long the watcher was stopped, and it is believed for a day.
void StoreFile::start_clock() {
  double now = settings_.wall();
  database_.each(
      [&](const Statement& row) {
        now = row.number(0) + std::clamp(now - row.number(1), 0.0, kDaySeconds);
      },
      "SELECT own, wall FROM clock WHERE one = 1");
  clock_offset_ = now - settings_.steady();
}

fs::path StoreFile::path_in(const fs::path& folder) { return folder / "alerts.sqlite"; }

std::string StoreFile::set_aside(const fs::path& folder) {
  std::error_code error;
  std::string name;
  for (int number = 1; name.empty() || fs::exists(folder / name, error); ++number)
    name = fmt::format("damaged-{}.sqlite", number);
  for (const char* suffix : {"-shm", "-wal", ""}) {
    fs::rename(path_in(folder).string() + suffix, folder / (name + suffix), error);
    if (error && error != std::errc::no_such_file_or_directory)
      fail("it is damaged and cannot be set aside: {}", error.message());
  }
  return name;
}

std::array<uint64_t, 2> StoreFile::inodes() const {
  const auto inode = [](const std::string& path) -> uint64_t {
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 ? status.st_ino : 0;
  };
  const std::string file = path_in(options_.store);
  return {inode(file), inode(file + "-wal")};
}

StoreFile::Contents StoreFile::load() const {
  Contents contents;
  const auto salvage = [&](const auto& use, const char* sql, const auto&... values) {
    try {
      database_.each(use, sql, values...);
    } catch (const DamagedDatabase& error) {
      contents.damage = error.what();
    }
  };
  salvage([&](const Statement& row) { contents.memories[row.text(0)] = row.text(1); },
          "SELECT name, memory FROM cameras");
  std::map<std::string, Backlog::Queue> queues;
  salvage(
      [&](const Statement& row) {
        queues[row.text(0)] = {row.text(0), to_identities(row.text(1)), row.number(2) > 0};
      },
      "SELECT sink, identities, parked FROM queues");
  std::map<double, std::vector<std::string>> unsent;
  salvage([&](const Statement& row) { unsent[row.number(0)].push_back(row.text(1)); },
          "SELECT number, sink FROM unsent");

  for (const auto& [number, keys] : unsent) {
    std::optional<Backlog::Item> item;
    bool damaged = false;
    salvage([&](const Statement& row) { item = {to_message(row, &damaged), row.number(8) > 0}; },
            "SELECT id, kind, camera, event, summary, json, stored, NULL, "
            "number IN (SELECT number FROM taken) FROM messages WHERE number = ?",
            number);
    // Whatever is left of a start still tells of a fire.
    const bool sent =
        item && (!damaged || item->message.kind == "start" || item->message.id.ends_with("-start"));
    if (damaged || !item) {
      contents.damaged_records.push_back(
          fmt::format("message {}, which waited, is {}", number,
                      sent ? "damaged; it is a start, and is sent all the same"
                           : "damaged or missing, and was taken out of the queues"));
    }
    if (!sent) continue;
    for (const std::string& key : keys)
      queues.try_emplace(key, Backlog::Queue{key}).first->second.ids.insert(item->message.id);
    contents.backlog.items.push_back(std::move(*item));
  }
  for (auto& [key, queue] : queues) contents.backlog.queues.push_back(std::move(queue));
  return contents;
}

void StoreFile::transaction(const std::function<void()>& work) {
  database_.transaction([&] {
    work();
    database_.run("INSERT OR REPLACE INTO clock VALUES (1, ?, ?)", own_time(), settings_.wall());
  });
}

void StoreFile::insert(const Message& message, bool history) {
  if (has(message.id)) return;
  const double limit = options_.max_megabytes * 1e6;
  // The last room is for the alerts themselves, and past the limit only a start has a picture.
  const bool room = !(cramped_ && free_bytes() < settings_.reserve_bytes / 2) &&
                    (message.kind == "start" || used_bytes() < limit);
  const double number = database_.number(
      "INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING number", message.id,
      message.kind, message.camera, message.event, message.summary, message.json, own_time(),
      Blob{room ? std::string_view(message.jpeg) : ""});
  for (const auto& [time, jpeg] : message.stills) {
    if (cramped_ || jpeg.empty() || used_bytes() > limit) break;
    database_.run("INSERT INTO stills VALUES (?, ?, ?)", number, time, Blob{jpeg});
  }
  if (history) database_.run("INSERT OR IGNORE INTO history VALUES (?)", number);
}

void StoreFile::replace_queues(const std::vector<Backlog::Queue>& queues) {
  database_.run("DELETE FROM unsent");
  database_.run("DELETE FROM queues");
  for (const auto& [key, identities, parked, ids] : queues) {
    database_.run("INSERT INTO queues VALUES (?, ?, ?)", key, dump_json(Json(identities)),
                  parked ? 1.0 : 0.0);
    for (const std::string& id : ids) enqueue(key, id);
  }
}

void StoreFile::enqueue(const std::string& key, const std::string& id) {
  database_.run("INSERT OR IGNORE INTO unsent SELECT ?, number FROM messages WHERE id = ?", key,
                id);
}

void StoreFile::dequeue(const std::string& key, const std::string& id) {
  database_.run(
      "DELETE FROM unsent WHERE sink = ? AND number = (SELECT number FROM messages WHERE id = ?)",
      key, id);
}

void StoreFile::mark_taken(const std::string& id) {
  database_.run("INSERT OR IGNORE INTO taken SELECT number FROM messages WHERE id = ?", id);
}

void StoreFile::remember(const std::string& camera, const std::string& memory) {
  database_.run("INSERT OR REPLACE INTO cameras VALUES (?, ?)", camera, memory);
}

void StoreFile::keep_damaged_memory(const std::string& camera, const std::string& memory) {
  database_.run("INSERT INTO damaged_memories VALUES (?, ?)", camera, Blob{memory});
  database_.run("DELETE FROM cameras WHERE name = ?", camera);
}

// A start stays as long as its event is open.
void StoreFile::prune() {
  const double too_old = own_time() - options_.keep_days * kDaySeconds;
  const double limit = options_.max_megabytes * 1e6;
  constexpr auto kRemove =
      "DELETE FROM messages WHERE number IN (SELECT number FROM messages m WHERE stored < ? "
      "AND number NOT IN (SELECT number FROM unsent "
      "WHERE sink NOT IN (SELECT sink FROM queues WHERE parked)) "
      "AND (kind != 'start' OR NOT EXISTS (SELECT 1 FROM cameras "
      "WHERE name = m.camera AND instr(memory, m.event))) ORDER BY number LIMIT ?) RETURNING 1";
  while (database_.number(kRemove, too_old, 100) > 0) {
  }
  while (used_bytes() > limit && database_.number(kRemove, HUGE_VAL, 4) > 0) {
  }
}

// Free pages in the file, and the length of the log, are space that no other program can take.
void StoreFile::reserve() {
  const double bytes = settings_.reserve_bytes;
  if (free_bytes() >= bytes * 3 / 4) return;
  std::error_code error;
  cramped_ = static_cast<double>(fs::space(options_.store, error).available) < 3 * bytes;
  if (cramped_) return;
  database_.transaction([&] { database_.run("INSERT INTO reserve VALUES (zeroblob(?))", bytes); });
  database_.run("DELETE FROM reserve");
  database_.run("PRAGMA wal_checkpoint(RESTART)");
}

double StoreFile::free_bytes() const {
  return database_.number("PRAGMA freelist_count") * database_.number("PRAGMA page_size");
}

double StoreFile::used_bytes() const {
  return database_.number("PRAGMA page_count") * database_.number("PRAGMA page_size") -
         free_bytes();
}

bool StoreFile::has(const std::string& id) const {
  return database_.number("SELECT 1 FROM messages WHERE id = ?", id) > 0;
}

std::string StoreFile::picture(const std::string& id) const {
  std::string jpeg;
  database_.each([&](const Statement& row) { jpeg = row.text(0); },
                 "SELECT jpeg FROM messages WHERE id = ?", id);
  return jpeg;
}

std::optional<Message> StoreFile::without_opinion() const {
  std::optional<Message> found;
  database_.each([&](const Statement& row) { found = to_message(row); },
                 "SELECT id, kind, camera, event, summary, json, stored, jpeg FROM messages m "
                 "WHERE kind = 'start' AND number NOT IN (SELECT number FROM history) "
                 "AND NOT EXISTS (SELECT 1 FROM messages WHERE event = m.event AND kind = 'end') "
                 "AND NOT EXISTS (SELECT 1 FROM messages WHERE id = m.event || '-opinion') "
                 "AND length(jpeg) > 0 ORDER BY number DESC LIMIT 1");
  return found;
}

std::vector<StoredEvent> StoreFile::recent_events(int count) const {
  std::vector<StoredEvent> events;
  database_.each(
      [&](const Statement& row) {
        events.push_back({to_message(row), row.number(8) > 0, row.number(9) > 0, row.text(10)});
      },
      "SELECT id, kind, camera, event, summary, json, stored, NULL, length(jpeg), "
      "(SELECT 1 FROM messages WHERE event = m.event AND kind = 'end'), "
      "(SELECT summary FROM messages WHERE event = m.event AND kind = 'opinion') "
      "FROM messages m WHERE kind = 'start' ORDER BY number DESC LIMIT ?",
      count);
  return events;
}

void read_messages(const fs::path& store, const std::function<void(const Message&)>& use) {
  naming(StoreFile::path_in(store), [&] {
    const Database database(StoreFile::path_in(store), SQLITE_OPEN_READONLY);
    if (version_of(database) == 0) fail("it is not a watcher's store");
    const auto give = [&](const Statement& row) {
      Message message = to_message(row);
      database.each(
          [&](const Statement& still) {
            message.stills.push_back({still.number(0), still.text(1)});
          },
          "SELECT time, jpeg FROM stills WHERE number = ? ORDER BY time", row.number(8));
      use(message);
    };
    database.each(give,
                  "SELECT id, kind, camera, event, summary, json, stored, jpeg, number "
                  "FROM messages ORDER BY number");
  });
}

}  // namespace firesight
