// Receivers that fail in every way, a store that is damaged, restarts, edits of the list of
// receivers and jumps of the clock, mixed by a seed.
#include <random>

#include "firesight/pipeline/cameras.hpp"
#include "watch/rig.hpp"

using namespace firesight;
using namespace firesight::test;
namespace fs = std::filesystem;

namespace {

constexpr double kDeadline = 30, kTimeout = 10;

/// Which messages a receiver fails on. With all but kAll it is a working one for the other starts.
enum class Target : uint8_t { kNone, kAll, kPictures, kOthers, kFirstCamera };

struct Receiver {
  WebhookConfig config;
  Target target = Target::kNone;
  Answer fault{}, success{};
  /// The ids of the starts that it has not taken, with the seconds for which it would have.
  std::map<std::string, double> owed{};

  [[nodiscard]] bool fails(const Message& message) const {
    return target == Target::kAll || (target == Target::kPictures && !message.jpeg.empty()) ||
           (target == Target::kOthers && message.kind != "start") ||
           (target == Target::kFirstCamera && message.camera == "0");
  }
};

class Simulation {
 public:
  explicit Simulation(unsigned seed) : random_(seed) {
    rig_.answer = [this](const std::string& sink, const Message& message) {
      return receive(sink, message);
    };
    for (unsigned count = 1 + draw(3); count > 0; --count) add_receiver();
    start();
  }

  /// The first broken promise, or nothing.
  std::string run() {
    for (int turn = 0; turn < 24; ++turn) {
      act();
      pass(draw(8) == 0 ? 32 : draw(3));
    }
    for (Receiver& receiver : receivers_) receiver.target = Target::kNone;
    const auto owes = [](const Receiver& receiver) { return !receiver.owed.empty(); };
    while (broken_.empty() && std::ranges::any_of(receivers_, owes)) pass(1);
    return broken_;
  }

 private:
  unsigned draw(size_t count) { return random_() % count; }
  Receiver& any_receiver() { return receivers_[draw(receivers_.size())]; }
  std::string new_word() { return "w" + std::to_string(words_++); }

  void act() {
    const unsigned choice = draw(20);
    if (choice < 5) return raise_fire();
    if (choice < 8) return send_other();
    if (choice < 14) return change_fault(any_receiver());
    if (choice < 17) return restart();
    if (choice < 18) return damage_while_running();
    rig_.wall_offset += (draw(2) == 0 ? 60 : -60) * 86400.0;
  }

  void raise_fire() {
    Message start = message(new_word(), "start", std::to_string(draw(3)));
    rig_.store->write({{start}, start.camera, start.event});
    for (Receiver& receiver : receivers_) receiver.owed[start.id] = 0;
    start.jpeg.clear();
    starts_[start.id] = start;
  }

  void send_other() {
    const char* kind = std::array{"update", "end", "blind"}[draw(3)];
    const std::string camera = std::to_string(draw(3));
    rig_.write(message(new_word(), kind, camera));
  }

  void change_fault(Receiver& receiver) {
    const std::array faults{
        kDown,                                               // 3xx, 401, 403, 404, 5xx, a reset
        kRefusal,                                            // 400, 409, 413, 422
        Answer{{Receipt::Kind::kLater, "busy", 3600}},       // 429 or 503 with Retry-After
        Answer{{Receipt::Kind::kLater, "hangs"}, kTimeout},  // silence, or headers that drip
        Answer{{Receipt::Kind::kRefused, "drips"}, 1}};      // a refusal whose body drips
    receiver.target = static_cast<Target>(draw(5));
    receiver.fault = faults[draw(faults.size())];
    receiver.success.seconds = std::array{0.0, 0.25, 1.0, 8.0}[draw(4)];
    // The seconds count from when it last changed.
    for (auto& [id, seconds] : receiver.owed) seconds = 0;
  }

  void add_receiver() {
    Receiver receiver{{new_word(), "http://receiver.example/" + new_word()}};
    receiver.config.named = draw(2) == 0;
    receivers_.insert(receivers_.begin() + draw(receivers_.size() + 1), receiver);
  }

  void edit_receivers() {
    WebhookConfig& config = any_receiver().config;
    const unsigned choice = draw(8);
    if (choice == 0) add_receiver();
    if (choice == 1 && receivers_.size() > 1)
      receivers_.erase(receivers_.begin() + draw(receivers_.size()));
    if (choice == 2) std::ranges::reverse(receivers_);
    if (choice == 3) config.token = new_word();
    if (choice == 4) config.url += new_word();
    if (choice == 5) config = {new_word(), config.url, config.token};
    if (choice == 6) config.named = false;
  }

  void damage_record() {
    file_was_damaged_ = true;
    const std::string some = " WHERE number % 3 = " + std::to_string(draw(3));
    const std::array<std::string, 6> edits{"UPDATE messages SET json = substr(json, 9)" + some,
                                           "DELETE FROM messages" + some,
                                           "DELETE FROM unsent" + some,
                                           "UPDATE queues SET identities = '['",
                                           "UPDATE cameras SET memory = x'00ff'",
                                           "DROP TABLE unsent"};
    rig_.edit(edits[draw(edits.size())]);
  }

  void damage_while_running() {
    const unsigned choice = draw(3);
    if (choice == 0) fs::remove_all(rig_.options.store);
    if (choice == 1) fs::remove(rig_.file());
    if (choice == 2) damage_record();
    // Nothing outlasts the loss of both the folder and the process, so the store gets to notice.
    pass(6);
  }

  void restart() {
    rig_.kill();
    const unsigned choice = draw(10);
    if (choice == 0) rig_.spoil_page(0);
    if (choice == 1) rig_.spoil_page(draw(fs::file_size(rig_.file()) / 4096));
    if (choice == 2) fs::resize_file(rig_.file(), draw(fs::file_size(rig_.file())));
    if (choice == 3) damage_record();
    // One of the two copies must be whole.
    if (choice == 4 && !file_was_damaged_)
      std::ofstream(rig_.options.store / "waiting-starts.json") << "{";
    file_was_damaged_ |= choice < 4;
    edit_receivers();
    rig_.now += draw(100);
    start();
  }

  void start() {
    std::vector<AlertSink> sinks;
    for (Receiver& receiver : receivers_) {
      if (!receiver.config.named)
        receiver.config.name = "webhook " + std::to_string(sinks.size() + 1);
      sinks.push_back(webhook(receiver.config));
      // A kill ends the exchanges and forgets how they went.
      for (auto& [id, seconds] : receiver.owed) seconds = 0;
    }
    rig_.start(sinks);
  }

  Answer receive(const std::string& sink, const Message& message) {
    Receiver& receiver = *std::ranges::find_if(
        receivers_, [&](const Receiver& each) { return each.config.name == sink; });
    if (message.kind == "start" && !starts_.contains(message.id))
      broken_ = "a start came with the new id " + message.id;
    if (!is_intact(message)) broken_ = message.id + " came damaged, or under another id";
    if (receiver.fails(message)) return receiver.fault;
    receiver.owed.erase(message.id);
    return receiver.success;
  }

  void pass(double seconds) {
    for (const double end = rig_.now + seconds; rig_.now < end;) {
      rig_.pass(1);
      for (Receiver& receiver : receivers_) {
        for (auto& [id, waited] : receiver.owed) {
          waited = receiver.fails(starts_[id]) ? 0 : waited + 1;
          if (waited >= kDeadline) broken_ = id + " did not reach " + receiver.config.name;
        }
      }
    }
  }

  std::mt19937 random_;
  Rig rig_;
  std::vector<Receiver> receivers_;
  std::map<std::string, Message> starts_;  ///< Without their pictures.
  int words_ = 0;
  bool file_was_damaged_ = false;
  std::string broken_;
};

}  // namespace

TEST_CASE("over 1,000 seeds, every start reaches every working receiver within 30 seconds") {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    CAPTURE(seed);
    const std::string broken = Simulation(seed).run();
    REQUIRE_MESSAGE(broken.empty(), broken);
  }
}
