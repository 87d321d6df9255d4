#include "scene/question_json.hpp"

#include "firesight/base/url.hpp"
#include "scene/options.hpp"

namespace firesight::scene {
namespace fs = std::filesystem;
namespace {

std::string required(const Json& row, const char* key) {
  std::string text = text_in(row, key);
  if (text.empty()) fail("\"{}\" is missing or empty", key);
  return text;
}

std::vector<std::string> read_options(const Json& row) {
  const auto list = row.find("options");
  if (list == row.end() || !list->is_structured())
    fail(R"("options" must be a list, such as ["A. Fire", "B. Smoke"])");
  if (list->size() < 2 || list->size() > kMaxOptions)
    fail("a question has 2 to {} options, not {}", kMaxOptions, list->size());
  std::vector<std::string> given;
  for (const auto& item : list->items()) {
    const std::string text = as_text(item.value(), "options");
    given.push_back(list->is_object() ? fmt::format("{}. {}", item.key(), text) : text);
  }
  std::vector<std::string> texts;
  for (auto& [letter, text] : lettered(given)) {
    if (letter != letter_of(std::ssize(texts)))
      fail("the options must be lettered from A, in order");
    if (text.empty()) fail("option {} is empty", letter);
    texts.push_back(std::move(text));
  }
  return texts;
}

int read_answer(const Json& row, const std::vector<std::string>& options) {
  const std::string answer = required(row, "answer");
  // A number may count from 0 or from 1, or be an option's text.
  if (row["answer"].is_number()) fail("\"answer\" must be a letter, not the number {}", answer);
  const std::optional<Option> split = split_letter(answer.size() == 1 ? answer + "." : answer);
  const int index = split ? split->letter - 'A' : -1;
  if (index >= 0 && index < std::ssize(options)) {
    const std::optional<int> named = find_class(options, split->text);
    if (named && lower(options[index]) != lower(split->text))
      fail("\"answer\" has the letter {} but the text of {}", split->letter, letter_of(*named));
    return index;
  }
  if (const std::optional<int> named = find_class(options, answer)) return *named;
  fail(R"("answer" is "{}", which is none of the options A to {})", printable(answer, 60),
       letter_of(std::ssize(options) - 1));
}

}  // namespace

Question read_choices(const Json& row) {
  Question question{.text = required(row, "question"), .options = read_options(row)};
  question.answer = read_answer(row, question.options);
  return question;
}

Question read_question(const Json& row, const fs::path& folder) {
  Question question = read_choices(row);
  std::string image = required(row, "image");
  if (is_url(image) || image.starts_with("data:")) fail("\"image\" must name a file, not a URL");
  std::ranges::replace(image, '\\', '/');  // as Windows writes it
  question.image = folder / fs::path(image).lexically_normal();
  question.id = text_in(row, "id");
  question.scenario = text_in(row, "scenario");
  question.group = text_in(row, "group");
  question.dimension = text_in(row, "dimension");
  return question;
}

OrderedJson question_row(const Question& question, const fs::path& folder) {
  OrderedJson row;
  const auto add = [&](const char* key, const std::string& value) {
    if (!value.empty()) row[key] = value;
  };
  add("id", question.id);
  add("image", relative_name(question.image, folder));
  add("scenario", question.scenario);
  add("group", question.group);
  add("dimension", question.dimension);
  add("question", question.text);
  row["options"] = with_letters(question.options);
  row["answer"] = std::string{letter_of(question.answer)};
  return row;
}

Question parse_question(std::string_view line, const fs::path& folder) {
  return read_question(parse_row(line), folder);
}

std::string to_jsonl(const Question& question, const fs::path& folder) {
  return versioned_line(question_row(question, folder));
}

}  // namespace firesight::scene
