#include "scene/written_questions.hpp"

#include <set>

#include "firesight/scene/taxonomy.hpp"
#include "scene/options.hpp"
#include "scene/question_json.hpp"

namespace firesight::scene {
namespace {

constexpr std::string_view kNoneOfTheAbove = "None of the above";
constexpr int kOwnOptions = 3, kMaxIndicators = 8;
constexpr int kCaptionTokens = 1024, kTokensPerQuestion = 160;

std::vector<std::string> dimension_names(const GenerateOptions& options) {
  if (!options.dimensions.empty()) return options.dimensions;
  std::vector<std::string> names;
  for (const Dimension& dimension : dimensions()) names.emplace_back(dimension.name);
  return names;
}

/// OpenAI's strict mode wants every member required, and no others allowed.
OrderedJson object_of(const OrderedJson& members) {
  OrderedJson names = OrderedJson::array();
  for (const auto& member : members.items()) names.push_back(member.key());
  return {{"type", "object"},
          {"properties", members},
          {"required", names},
          {"additionalProperties", false}};
}

OrderedJson list_of(const OrderedJson& item, int least, int most) {
  return {{"type", "array"}, {"items", item}, {"minItems", least}, {"maxItems", most}};
}

/// The caption comes first, so that a reply which breaks off still has it.
std::string schema(const GenerateOptions& options) {
  const OrderedJson text{{"type", "string"}};
  const auto one_of = [](const std::vector<std::string>& values) {
    return OrderedJson{{"type", "string"}, {"enum", values}};
  };
  OrderedJson members{{"caption", text}, {"key_indicators", list_of(text, 1, kMaxIndicators)}};
  if (options.questions > 0) {
    const OrderedJson question = object_of({{"dimension", one_of(dimension_names(options))},
                                            {"question", text},
                                            {"options", list_of(text, kOwnOptions, kOwnOptions)},
                                            {"answer", one_of({"A", "B", "C", "D"})}});
    members["questions"] = list_of(question, options.questions, options.questions);
  }
  return dump_json(object_of(members));
}

std::string guidance_for(const std::string& scenario, const GenerateOptions& options) {
  if (const auto own = options.guidance.find(scenario); own != options.guidance.end())
    return own->second;
  const Scenario* known = find_scenario(scenario);
  return fmt::format("Look at {}.", known != nullptr
                                        ? known->guidance
                                        : "any fire or smoke, its source, and what is around it");
}

std::string question_instructions(const GenerateOptions& options) {
  std::string text = fmt::format(
      "- \"questions\": {} different multiple-choice questions that need the picture. Each is an "
      "object with \"dimension\", \"question\", \"options\" and \"answer\". \"options\" lists "
      "three "
      "different short answers, which are A, B and C; at most one is right. D is always \"{}\", "
      "and "
      "is not listed. \"answer\" is the right letter: D where none of the three fits.\n\n"
      "Spread the questions evenly over these dimensions:\n",
      options.questions, kNoneOfTheAbove);
  for (const std::string& name : dimension_names(options)) {
    const Dimension* known = find_dimension(name);
    text += known != nullptr ? fmt::format("- {}: {}\n", name, known->guidance)
                             : fmt::format("- {}\n", name);
  }
  return text;
}

bool is_none_of_the_above(const Json& option) {
  if (!option.is_string()) return false;
  const std::string text = option;
  const std::optional<Option> split = split_letter(text);
  return lower(trim(split ? split->text : text)).starts_with(lower(kNoneOfTheAbove));
}

/// Models also list four options, with or without "None of the above".
Question valid_question(Json row, const GenerateOptions& options) {
  if (Json& list = row["options"];
      list.is_array() && std::ranges::none_of(list, is_none_of_the_above))
    list.push_back(kNoneOfTheAbove);
  Question question = read_choices(row);
  std::vector<std::string>& texts = question.options;
  if (texts.size() == kOwnOptions + 2) {
    const int spare = question.answer == kOwnOptions ? kOwnOptions - 1 : kOwnOptions;
    texts.erase(texts.begin() + spare);
    question.answer -= question.answer > spare ? 1 : 0;
  }
  if (texts.size() != kOwnOptions + 1 || !is_none_of_the_above(texts.back()))
    fail("it must have three options before \"{}\"", kNoneOfTheAbove);
  texts.back() = kNoneOfTheAbove;
  std::set<std::string> different;
  for (const std::string& text : texts) different.insert(lower(text));
  if (different.size() < texts.size()) fail("two of its options are the same");

  const std::vector<std::string> names = dimension_names(options);
  const std::string given = text_in(row, "dimension");
  const std::optional<int> dimension = find_class(names, given);
  if (!dimension) fail("its dimension \"{}\" was not asked for", printable(given, 60));
  question.dimension = names[*dimension];
  return question;
}

/// Takes each part as the parser completes it.
class Collector {
 public:
  explicit Collector(const GenerateOptions& options) : options_(options) {}

  bool operator()(int depth, Json::parse_event_t event, const Json& value) {
    using Event = Json::parse_event_t;
    if (depth == 1 && event == Event::key) key_ = value;
    if (event == Event::value && value.is_string()) {
      const std::string text = as_text(value, key_);
      if (depth == 1 && key_ == "caption") result.caption = text;
      if (depth == 2 && key_ == "key_indicators" && !text.empty())
        result.key_indicators.push_back(text);
    }
    if (depth == 2 && event == Event::object_end && key_ == "questions") add_question(value);
    return depth < kDeepest;
  }

  Annotation result;

 private:
  static constexpr int kDeepest = 8;

  void add_question(const Json& row) {
    ++seen_;
    if (std::ssize(result.questions) == options_.questions) return;
    try {
      Question question = valid_question(row, options_);
      if (!asked_.insert(lower(question.text)).second) fail("it repeats an earlier one");
      result.questions.push_back(std::move(question));
    } catch (const Error& error) {
      if (result.problem.empty())
        result.problem = fmt::format("question {}: {}", seen_, error.what());
    }
  }

  const GenerateOptions& options_;
  std::string key_;
  std::set<std::string> asked_;
  int seen_ = 0;
};

}  // namespace

Question relevance_question(const std::string& scenario) {
  return {.text = fmt::format("Does this picture show fire or smoke that fits the scenario \"{}\"?",
                              label_words(scenario)),
          .options = {"Yes", "No"}};
}

ChatRequest annotation_request(const std::string& scenario, const GenerateOptions& options) {
  const std::string text = fmt::format(
      "This picture is from the scenario \"{}\" of a benchmark on fire and smoke. {} Go only by "
      "what the picture shows.\n\nReply with one JSON object and nothing else. Its members are:\n"
      "- \"caption\": one or two sentences that describe the picture.\n"
      "- \"key_indicators\": a list of up to {} short phrases for the visible signs of fire, smoke "
      "or danger.\n{}",
      label_words(scenario), guidance_for(scenario, options), kMaxIndicators,
      options.questions > 0 ? question_instructions(options) : "");
  return {.text = text,
          .schema = options.schema ? schema(options) : "",
          .max_tokens = kCaptionTokens + kTokensPerQuestion * options.questions};
}

Annotation read_annotation(std::string_view reply, const GenerateOptions& options) {
  reply.remove_prefix(std::min(reply.find('{'), reply.size()));
  Collector collector(options);
  const bool whole = !Json::parse(reply, std::ref(collector), false).is_discarded();
  Annotation& result = collector.result;
  if (result.caption.empty()) return {{}, {}, {}, "the reply holds no JSON with a caption"};
  if (std::ssize(result.questions) == options.questions) {
    result.problem.clear();
  } else if (result.problem.empty()) {
    result.problem = whole ? "the reply has too few questions" : "the JSON breaks off or is broken";
  }
  return std::move(result);
}

}  // namespace firesight::scene
