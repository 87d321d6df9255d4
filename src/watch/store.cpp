#include "watch/store.hpp"

#include <span>

#include "firesight/base/output.hpp"
#include "firesight/base/secrets.hpp"
#include "watch/store_file.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

constexpr size_t kPicturesInMemory = 200;
constexpr size_t kSpareStarts = 200;
constexpr int64_t kMaxSpareBytes = 16 << 20;
constexpr size_t kMostNotices = 100;
constexpr double kHourSeconds = 3600;
constexpr size_t kSetAsidePerHour = 5;  // so that a failing disk is not filled with them

constexpr auto kInUse = "another watcher is using this store";
constexpr auto kSpareName = "waiting-starts.json";

Message without_pictures(const Message& message) {
  return {message.id, message.kind, message.camera, message.event, message.summary, message.json};
}

}  // namespace

template <class Work>
bool Store::attempt(const Work& work) const {
  if (!file_) return false;
  try {
    work();
    return true;
  } catch (const DamagedDatabase& error) {
    damage_ = error_ = error.what();
  } catch (const Error& error) {
    error_ = error.what();
  }
  return false;
}

Store::Store(WatchOptions options, std::vector<AlertSink> sinks, StoreSettings settings)
    : options_(std::move(options)),
      sinks_(std::move(sinks)),
      settings_(std::move(settings)),
      lock_(std::in_place, options_.store, kInUse),
      arrivals_(sinks_.size()) {
  std::vector<std::string> none;
  queues_ = assign_queues({}, sinks_, none);
  read_spare();
  try {
    open();
  } catch (const NewerStore& error) {
    fail("{}: {}", StoreFile::path_in(options_.store).string(), error.what());
  } catch (const Error& error) {
    error_ = error.what();
  }
  tidy();
}

Store::~Store() = default;

void Store::note_damage(const std::string& notice) {
  ++damage_count_;
  if (notices_.size() < kMostNotices) notices_.push_back(remove_secrets(notice));
}

void Store::open() {
  StoreFile::Contents contents;
  try {
    auto file = std::make_unique<StoreFile>(options_, settings_);
    contents = file->load();
    file_ = std::move(file);
  } catch (const DamagedDatabase& error) {
    contents.damage = error.what();
  }
  damage_ = contents.damage;
  for (const std::string& notice : contents.damaged_records) note_damage(notice);
  memories_.merge(contents.memories);
  queues_ = assign_queues(contents.backlog, sinks_, notices_);
  adopt(contents.backlog, queues_);
  for (size_t sink = 0; sink < sinks_.size(); ++sink) queues_[sink].ids.clear();
  changes_.everything = true;
  spare_stale_ = true;
}

// A file that is damaged or removed may still give the pictures of the starts that wait.
void Store::close() {
  const std::string damage = damage_;
  size_t pictures = 0;
  for (auto& entry : waiting_) {
    Message& message = entry.second.item.message;
    if (message.kind == "start" && message.jpeg.empty() && pictures++ < kPicturesInMemory)
      attempt([&] { message.jpeg = file_->picture(message.id); });
  }
  damage_ = damage;
  if (!damage_.empty()) file_->leave_untouched();
  file_.reset();
}

void Store::reopen() {
  if (file_ && file_->moved()) {
    note_damage("its file was removed or replaced; what waits is written again");
    damage_.clear();
  }
  if (file_) close();
  std::erase_if(set_aside_at_, [&](double time) { return time < now() - kHourSeconds; });
  try {
    lock_.emplace(options_.store, kInUse);  // the folder may be a new one
    if (!damage_.empty()) {
      if (set_aside_at_.size() >= kSetAsidePerHour) fail("it keeps being damaged: {}", damage_);
      const std::string name = StoreFile::set_aside(options_.store);
      set_aside_at_.push_back(now());
      note_damage(
          fmt::format("its file is damaged ({}); it was set aside as {}, and a new one begun",
                      std::exchange(damage_, {}), name));
    }
    open();
  } catch (const Error& error) {
    error_ = error.what();
  }
}

void Store::adopt(const Backlog& backlog, const std::vector<Backlog::Queue>& queues) {
  for (const Backlog::Item& item : backlog.items) {
    const std::string& id = item.message.id;
    for (size_t sink = 0; sink < sinks_.size(); ++sink) {
      if (queues[sink].ids.contains(id) && !changes_.deliveries.contains({sink, id}))
        enqueue(sink, item);
    }
  }
}

void Store::enqueue(size_t sink, const Backlog::Item& item) {
  Waiting& waiting =
      waiting_.try_emplace(item.message.id, Waiting{item, next_order_++}).first->second;
  if (!waiting.sinks.insert(sink).second) return;
  arrivals_[sink].push_back(without_pictures(waiting.item.message));
  spare_stale_ |= item.message.kind == "start";
}

std::vector<const Store::Waiting*> Store::in_order() const {
  std::vector<const Waiting*> all;
  all.reserve(waiting_.size());
  for (const auto& [id, waiting] : waiting_) all.push_back(&waiting);
  std::ranges::sort(all, {}, &Waiting::order);
  return all;
}

void Store::read_spare() {
  const fs::path path = options_.store / kSpareName;
  std::error_code ignored;
  AtomicFile::remove_leftovers(path);
  if (!fs::exists(path, ignored)) return;
  try {
    const Backlog spare = parse_backlog(read_file(path, kMaxSpareBytes));
    std::vector<std::string> told_by_the_file;
    adopt(spare, assign_queues(spare, sinks_, told_by_the_file));
  } catch (const Error& error) {
    fs::rename(path, options_.store / "damaged-starts.json", ignored);
    note_damage(fmt::format("{} is damaged ({}), and was set aside", kSpareName, error.what()));
  }
}

void Store::write_spare() {
  if (!lock_ || sinks_.empty() || !std::exchange(spare_stale_, false)) return;
  Backlog spare{{}, {queues_.begin(), queues_.begin() + std::ssize(sinks_)}};
  std::vector<const Waiting*> starts = in_order();
  std::erase_if(starts, [](const Waiting* each) { return each->item.message.kind != "start"; });
  for (const Waiting* start : std::span(starts).last(std::min(starts.size(), kSpareStarts))) {
    spare.items.push_back({without_pictures(start->item.message), start->item.taken});
    for (const size_t sink : start->sinks) spare.queues[sink].ids.insert(start->item.message.id);
  }
  const fs::path path = options_.store / kSpareName;
  try {
    const AllowOverwrite ours(path);  // also in a store that was copied here
    if (!starts.empty()) return write_file(path, to_json_text(spare));
  } catch (const Error&) {
    spare_stale_ = true;
  }
  // An outdated copy would send starts again.
  std::error_code ignored;
  fs::remove(path, ignored);
}

void Store::write_changes() {
  std::vector<const Waiting*> unqueued;
  if (changes_.everything) {
    std::set<std::string> coming;
    for (const Entry& entry : changes_.entries) {
      for (const Message& message : entry.messages) coming.insert(message.id);
    }
    unqueued = in_order();
    for (const Waiting* waiting : unqueued) {
      const auto& [message, taken] = waiting->item;
      if (!coming.contains(message.id)) file_->insert(message, /*history=*/false);
      if (taken) file_->mark_taken(message.id);
    }
    file_->replace_queues(queues_);
    for (const auto& [camera, memory] : memories_) changes_.cameras.insert(camera);
  }
  for (const Entry& entry : changes_.entries) {
    for (const Message& message : entry.messages) {
      file_->insert(message, entry.history);
      const auto waiting = waiting_.find(message.id);
      if (waiting != waiting_.end()) unqueued.push_back(&waiting->second);
    }
  }
  for (const Waiting* waiting : unqueued) {
    for (const size_t sink : waiting->sinks)
      file_->enqueue(queues_[sink].key, waiting->item.message.id);
  }
  for (const auto& [sink, id] : changes_.deliveries) {
    file_->dequeue(queues_[sink].key, id);
    file_->mark_taken(id);
  }
  for (const auto& [camera, memory] : changes_.damaged_memories)
    file_->keep_damaged_memory(camera, memory);
  for (const std::string& camera : changes_.cameras) file_->remember(camera, memories_.at(camera));
}

void Store::flush() {
  // Opening, or writing, may be what finds damage.
  for (int pass = 0; pass < 3; ++pass) {
    if (!file_ || !damage_.empty() || file_->moved()) reopen();
    if (damage_.empty() && attempt([&] { file_->transaction([&] { write_changes(); }); })) {
      if (changes_.everything) {
        for (auto& [id, waiting] : waiting_) waiting.item.message.jpeg = std::string();
      }
      changes_ = {};
      error_.clear();
      written_at_ = now();
    }
    if (damage_.empty()) break;
  }
  // After the file, so that a kill leaves no start whose camera does not remember it.
  write_spare();
}

std::map<std::string, std::string> Store::memories() const {
  const std::scoped_lock lock(mutex_);
  return memories_;
}

void Store::set_memory_aside(const std::string& camera, const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  changes_.damaged_memories.insert(memories_.extract(camera));
  changes_.cameras.erase(camera);
  note_damage(fmt::format(
      "what {} remembers is damaged ({}); it was set aside, and an open event will alert again",
      camera, cause));
  flush();
}

void Store::write(Entry entry) {
  const std::scoped_lock lock(mutex_);
  if (!entry.camera.empty()) {
    memories_[entry.camera] = std::exchange(entry.memory, {});
    changes_.cameras.insert(entry.camera);
  }
  // Frames that are searched again after a restart give the same messages.
  std::erase_if(entry.messages, [&](const Message& message) {
    bool known = waiting_.contains(message.id);
    attempt([&] { known = known || file_->has(message.id); });
    return known;
  });
  for (Message& message : entry.messages) {
    if (changes_.entries.size() > kPicturesInMemory) message = without_pictures(message);
    for (size_t sink = 0; sink < sinks_.size() && !entry.history; ++sink)
      enqueue(sink, {without_pictures(message)});
  }
  const bool any = !entry.messages.empty();
  if (any) changes_.entries.push_back(std::move(entry));
  flush();
  if (any) attempt([&] { file_->reserve(); });
}

void Store::save() {
  const std::scoped_lock lock(mutex_);
  flush();
}

void Store::tidy() {
  const std::scoped_lock lock(mutex_);
  const auto unwell = [&] { return !file_ || !error_.empty() || file_->moved(); };
  // The hourly write records the clock.
  if (unwell() || changes_.everything || spare_stale_ || now() > written_at_ + kHourSeconds)
    flush();
  // Until the queues are written, the file does not say all that waits.
  if (!changes_.everything) attempt([&] { file_->prune(); });
  attempt([&] { file_->reserve(); });
  if (unwell()) flush();
}

std::vector<Message> Store::take_arrivals(size_t sink) {
  const std::scoped_lock lock(mutex_);
  return std::exchange(arrivals_[sink], {});
}

void Store::delivered(size_t sink, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  Waiting& waiting = waiting_.at(id);
  waiting.item.taken = true;
  waiting.sinks.erase(sink);
  spare_stale_ |= waiting.item.message.kind == "start";
  if (waiting.sinks.empty()) waiting_.erase(id);
  changes_.deliveries.emplace(sink, id);
  flush();
}

std::optional<Message> Store::without_opinion() const {
  const std::scoped_lock lock(mutex_);
  std::optional<Message> found;
  // An opinion may be among what is not written.
  if (changes_.entries.empty()) attempt([&] { found = file_->without_opinion(); });
  return found;
}

std::vector<StoredEvent> Store::recent_events(int count) const {
  const std::scoped_lock lock(mutex_);
  std::vector<StoredEvent> events;
  attempt([&] { events = file_->recent_events(count); });
  for (const Entry& entry : changes_.entries) {
    for (const Message& message : entry.messages) {
      if (message.kind != "start") continue;
      events.insert(events.begin(), {without_pictures(message), !message.jpeg.empty(), false, {}});
    }
  }
  return events;
}

std::string Store::picture(const std::string& id) const {
  const std::scoped_lock lock(mutex_);
  for (const Entry& entry : changes_.entries) {
    const auto found = std::ranges::find(entry.messages, id, &Message::id);
    if (found != entry.messages.end()) return found->jpeg;
  }
  const auto waiting = waiting_.find(id);
  std::string jpeg = waiting == waiting_.end() ? "" : waiting->second.item.message.jpeg;
  if (jpeg.empty()) attempt([&] { jpeg = file_->picture(id); });
  return jpeg;
}

void Store::report(WatchStatus& status) const {
  const std::scoped_lock lock(mutex_);
  for (const Entry& entry : changes_.entries) status.unstored += std::ssize(entry.messages);
  attempt([&] { status.store_bytes = static_cast<int64_t>(file_->used_bytes()); });
  const bool cramped = error_.empty() && file_ && file_->cramped();
  status.store_error = cramped ? "the disk is nearly full" : remove_secrets(error_);
  status.store_notices = notices_;
  status.store_damage = damage_count_;
}

}  // namespace firesight
