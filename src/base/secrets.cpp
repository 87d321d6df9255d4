#include "firesight/base/secrets.hpp"

#include <cctype>
#include <mutex>
#include <set>
#include <utility>

#include "base/address.hpp"
#include "base/text.hpp"
#include "base/unescape.hpp"
#include "firesight/base/url.hpp"

namespace firesight {
namespace {

constexpr auto kNotFound = std::string_view::npos;
/// From these lengths on, a secret is removed as a whole word, anywhere, and even if cut short.
constexpr size_t kWordLength = 5, kAnywhereLength = 8, kPartLength = 12;

bool is_alphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

/// Whether the last word of `before` announces a secret, as in `"password": "`.
bool announces_secret(std::string_view before) {
  before = before.substr(0, before.find_last_not_of(" \"':=") + 1);
  size_t start = before.size();
  while (start > 0 && is_alphanumeric(before[start - 1])) --start;
  return names_secret(before.substr(start)) || lower(before.substr(start)) == "bearer";
}

/// Whether a secret that stands at `at` is meant there, and is not a piece of ordinary text.
bool is_meant(std::string_view text, size_t at, size_t length) {
  if (length >= kAnywhereLength) return true;
  const bool joined = (at > 0 && is_alphanumeric(text[at - 1])) ||
                      (at + length < text.size() && is_alphanumeric(text[at + length]));
  return !joined && (length >= kWordLength || announces_secret(text.substr(0, at)));
}

size_t common_length(std::string_view a, std::string_view b) {
  return static_cast<size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
}

/// Sorted, so that a look-up takes the logarithm of their number.
using SecretSet = std::set<std::string, std::less<>>;

/// The length of the longest secret, or long start of one, that stands at `at`; 0 for none.
size_t match(const SecretSet& secrets, std::string_view text, size_t at) {
  std::string_view rest = text.substr(at);
  auto next = secrets.upper_bound(rest);
  size_t part = next == secrets.end() ? 0 : common_length(*next, rest);
  if (next != secrets.begin()) part = std::max(part, common_length(*std::prev(next), rest));
  if (part >= kPartLength) return part;
  // A secret that `rest` starts with sorts before it, and is a start of every one in between.
  while (next != secrets.begin()) {
    const std::string& secret = *std::prev(next);
    const size_t common = common_length(secret, rest);
    const bool whole = common == secret.size();
    if (whole && is_meant(text, at, common)) return common;
    rest = rest.substr(0, whole ? common - 1 : common);
    if (rest.empty()) break;
    next = secrets.upper_bound(rest);
  }
  return 0;
}

class Secrets {
 public:
  /// It is never destroyed, as other threads may still write errors while the process exits.
  static Secrets& instance() {
    static auto* const secrets = new Secrets;
    return *secrets;
  }

  /// A program may fetch signed URLs without end, so the older half is forgotten from time to time.
  /// A secret that is in use is added again with each request.
  void add(std::string secret) {
    constexpr size_t kMostForms = 300'000;  // of three to a secret
    if (secret.empty()) return;
    const std::scoped_lock lock(mutex_);
    if (newer_.size() == kMostForms) older_ = std::exchange(newer_, {});
    newer_.insert(std::move(secret));
  }

  /// Calls `use(start, end)` for each place that holds a secret. Places may overlap.
  template <class Use>
  void find(std::string_view text, const Use& use) {
    const std::scoped_lock lock(mutex_);
    for (size_t at = 0; at < text.size() && !newer_.empty(); ++at) {
      const size_t length = std::max(match(newer_, text, at), match(older_, text, at));
      if (length > 0) use(at, at + length);
    }
  }

 private:
  std::mutex mutex_;
  SecretSet newer_, older_;
};

bool base64_holds_secret(std::string_view digits) {
  bool found = false;
  // The encoded part need not start where the digits do, as after "/login/".
  for (size_t skipped = 0; skipped < 4 && !found; ++skipped) {
    Secrets::instance().find(decode_base64(digits.substr(skipped)), [&](size_t start, size_t end) {
      found |= end - start >= kWordLength;
    });
  }
  return found;
}

/// For each byte, whether it belongs to a secret.
std::vector<bool> secret_bytes(std::string_view text) {
  std::vector<bool> hidden(text.size());
  const auto hide = [&](size_t start, size_t end) {
    while (start < end) hidden[start++] = true;
  };
  Secrets::instance().find(text, hide);
  const Unescaped plain = unescape(text);
  const auto hide_plain = [&](size_t start, size_t end) {
    hide(plain.starts[start], plain.starts[end]);
  };
  const std::string_view view = plain.text;
  if (view != text) Secrets::instance().find(view, hide_plain);
  for (size_t start = 0, end = 0; start < view.size(); start = ++end) {
    while (end < view.size() && base64_digit(view[end]) >= 0) ++end;
    if (end - start > kWordLength && base64_holds_secret(view.substr(start, end - start)))
      hide_plain(start, std::min(view.find_first_not_of('=', end), view.size()));
  }
  return hidden;
}

/// Redacts each word as an address, which catches secrets that nobody has added.
std::string redact_words(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const bool opens = text.front() == '\'' || text.front() == '(';
    std::string_view word = text.substr(0, opens ? 0 : text.find_first_of(" \t\r\n\"<>"));
    const size_t taken = std::min(word.size() + 1, text.size());
    word = word.substr(0, word.find_last_not_of(".,:;)'\\") + 1);
    shown.append(redact(word)).append(text.substr(word.size(), taken - word.size()));
    text.remove_prefix(taken);
  }
  return shown;
}

/// Whether it is more likely a random key than a name, such as "camera01" or "1920x1080".
bool looks_like_key(std::string_view text) {
  constexpr size_t kKeyLength = 16;
  const auto digits = std::ranges::count_if(text, [](char c) { return c >= '0' && c <= '9'; });
  const bool mixed = digits >= 4 && std::ssize(text) - digits >= 4;
  return mixed || (text.size() >= kKeyLength && text.find('.') == kNotFound);
}

}  // namespace

void add_secret(std::string_view secret) {
  secret = trim(secret);
  if (secret.find_first_not_of('*') == kNotFound) return;
  Secrets::instance().add(std::string(secret));
  std::string plain = unescape(secret).text;
  Secrets::instance().add(plain);
  std::ranges::replace(plain, ' ', '+');  // as in a form
  Secrets::instance().add(std::move(plain));
}

void add_secrets_of(std::string_view address) {
  const AddressParts parts = split_address(address);
  const size_t colon = parts.login.find(':');
  if (colon != kNotFound) add_secret(parts.login.substr(colon + 1));
  // Together they are known even where the password is short. A lone name may be a token.
  if (colon != kNotFound || parts.login.size() >= kAnywhereLength) add_secret(parts.login);
  if (colon != kNotFound && colon + 1 == parts.login.size())
    add_secret(parts.login.substr(0, colon));
  for (const auto& [name, value, in_query] : parts.parameters) {
    if (!names_secret(name) && !(in_query && value.size() >= kPartLength && looks_like_key(value)))
      continue;
    add_secret(value);
    // In a path, as in "password=x_channel=1", the next parameter may follow any separator.
    const size_t next = value.find('=');
    if (!in_query && next != kNotFound)
      add_secret(value.substr(0, value.find_last_of("_;/", next)));
  }
}

void add_secret_path(std::string_view url) {
  std::string_view path = split_address(url).path;
  if (path.size() > kAnywhereLength) add_secret(path);
  while (!path.empty()) {
    const std::string_view part = path.substr(0, path.find('/'));
    if (looks_like_key(part)) add_secret(part);
    path.remove_prefix(std::min(part.size() + 1, path.size()));
  }
}

std::string remove_secrets(std::string_view text) {
  const std::vector<bool> hidden = secret_bytes(text);
  std::string shown;
  for (size_t i = 0; i < text.size(); ++i) {
    if (!hidden[i]) {
      shown += text[i];
    } else if (i == 0 || !hidden[i - 1]) {
      shown += "***";
    }
  }
  return redact_words(shown);
}

}  // namespace firesight
