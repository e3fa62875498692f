// docs/factor-graphs.md gives the formats.
#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>
#include <numbers>
#include <optional>

#include "io/file_errors.hpp"
#include "julesz/errors.hpp"
#include "julesz/uai.hpp"
#include "runtime/host_memory.hpp"

namespace julesz {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr int kMostItems = std::numeric_limits<int>::max();
// Two characters can become a factor or an eight-byte cost.
constexpr std::int64_t kBytesPerCharacter = 8;

std::string read_text(const fs::path& path) {
  std::error_code error;
  if (const fs::file_status status = fs::status(path, error); !fs::is_regular_file(status)) {
    throw InvalidArgument(error ? error.message() : "it is not a regular file");
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InvalidArgument(std::strerror(errno));
  const auto size = static_cast<std::int64_t>(fs::file_size(path));
  if (const std::int64_t available = available_host_memory(); size > available / kBytesPerCharacter) {
    throw OutOfMemory(
        cannot_read(path, fmt::format("not enough memory: it may need {}, and {} is available",
                                      describe_bytes(size * kBytesPerCharacter), describe_bytes(available))));
  }
  std::string text(size, '\0');
  if (!file.read(text.data(), size)) throw InvalidArgument("reading stopped early");
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

template <class Number>
std::optional<Number> parse(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return error == std::errc{} && end == word.data() + word.size() ? std::optional(number) : std::nullopt;
}

/// The negative logarithm of a weight, even one beyond the range of a double.
std::optional<double> parse_cost(std::string_view word) {
  std::optional<double> weight = parse<double>(word);
  std::optional<double> exponent = 0;
  const std::size_t mark = word.find_first_of("eE");
  if (mark != std::string_view::npos && !(weight && std::isnormal(*weight))) {
    weight = parse<double>(word.substr(0, mark));
    exponent = parse<double>(word.substr(mark + 1));
  }
  if (!weight || !exponent || !(*weight >= 0) || std::isinf(*weight) || !std::isfinite(*exponent)) return std::nullopt;
  return 0 - std::log(*weight) - *exponent * std::numbers::ln10;
}

class Words {
 public:
  explicit Words(const fs::path& path) : text_(read_text(path)) {}

  [[nodiscard]] bool at_end() {
    while (at_ < text_.size() && (is_space(text_[at_]) || text_[at_] == '#')) {
      at_ = text_[at_] == '#' ? std::min(text_.find_first_of("\r\n", at_), text_.size()) : at_ + 1;
    }
    return at_ == text_.size();
  }

  [[nodiscard]] bool at_end_of_line() const {
    const std::size_t next = text_.find_first_not_of(" \t", at_);
    return next == std::string::npos || text_[next] == '\r' || text_[next] == '\n';
  }

  std::string_view next(std::string_view what) {
    if (at_end()) throw InvalidArgument(fmt::format("the file is truncated: it ends where {} should be", what));
    start_ = at_;
    while (at_ < text_.size() && !is_space(text_[at_])) ++at_;
    return std::string_view(text_).substr(start_, at_ - start_);
  }

  int integer(std::string_view what, int least = 0, int most = kMostItems) {
    const std::optional<int> number = parse<int>(next(what));
    if (!number || *number < least || *number > most) refuse(fmt::format("{} from {} to {}", what, least, most));
    return *number;
  }

  /// Nothing is allocated for more items than the rest of the file could hold.
  int count(std::string_view what, int least = 0, int most = kMostItems) {
    const int items = integer(what, least, most);
    if (static_cast<std::size_t>(items) <= (text_.size() - at_) / 2) return items;
    throw InvalidArgument(fmt::format("the file is truncated: it is too short for {} of {}", what, items));
  }

  void require_end() {
    if (at_end()) return;
    next("more");
    refuse("the end of the file");
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    constexpr std::size_t kLongestQuote = 24;
    std::string word = text_.substr(start_, std::min(at_ - start_, kLongestQuote));
    std::ranges::replace_if(word, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
    const auto line = 1 + std::ranges::count(std::string_view(text_).substr(0, start_), '\n');
    throw InvalidArgument(fmt::format("line {} has '{}' in place of {}", line, word, expected));
  }

 private:
  static bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

  std::string text_;
  std::size_t start_ = 0;
  std::size_t at_ = 0;
};

FactorGraph parse_model(Words words) {
  if (words.at_end()) throw InvalidArgument("the file is empty");
  std::string kind(words.next("the kind of model"));
  std::ranges::transform(kind, kind.begin(), [](unsigned char letter) { return std::toupper(letter); });
  if (kind != "MARKOV" && kind != "BAYES") words.refuse("MARKOV or BAYES");

  FactorGraph graph;
  graph.labels.resize(words.count("a number of variables", 1, kMaxGraphVariables));
  for (int& labels : graph.labels) labels = words.integer("a number of labels", 1, kMaxGraphLabels);
  for (int left = words.count("a number of factors"); left > 0; --left) {
    Factor& factor = graph.factors.emplace_back();
    factor.variables.resize(words.count("a scope's size"));
    for (int& variable : factor.variables) {
      variable = words.integer("a variable", 0, static_cast<int>(graph.labels.size()) - 1);
    }
  }
  for (Factor& factor : graph.factors) {
    double entries = 1;
    for (const int variable : factor.variables) entries *= graph.labels[variable];
    const int length = words.count("a table's length");
    if (length != entries) words.refuse(fmt::format("{}, the length of the table for its scope", entries));
    factor.costs.resize(length);
    for (double& cost : factor.costs) {
      const std::optional<double> parsed = parse_cost(words.next("a weight"));
      if (!parsed) words.refuse("a finite weight of 0 or more");
      cost = *parsed;
    }
  }
  words.require_end();
  validate(graph);
  return graph;
}

std::vector<ObservedLabel> parse_evidence(Words words) {
  if (words.at_end()) return {};
  const int first = words.integer("a number of observations");
  const bool first_is_alone = words.at_end_of_line();
  std::vector<int> numbers;
  while (!words.at_end()) numbers.push_back(words.integer("a variable or label"));

  // Older files start with a number of samples, and give each sample its own count.
  const auto follows = [&](int count, int skipped) { return std::ssize(numbers) - skipped == std::int64_t{2} * count; };
  const bool one_sample =
      first == 1 && !numbers.empty() && follows(numbers[0], 1) && (first_is_alone || numbers[0] > 0);
  if (!one_sample && !follows(first, 0)) {
    throw InvalidArgument(fmt::format(
        "{}: a count of {} needs {} more numbers, not {}",
        std::ssize(numbers) / 2 < first ? "the file is truncated" : "the file must hold one set of observations", first,
        std::int64_t{2} * first, numbers.size()));
  }
  std::vector<ObservedLabel> evidence;
  for (std::size_t at = one_sample ? 1 : 0; at < numbers.size(); at += 2) {
    evidence.push_back({numbers[at], numbers[at + 1]});
  }
  return evidence;
}

auto read_with(const auto& parser, const fs::path& path) {
  try {
    return parser(Words(path));
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(cannot_read(path, error.what()));
  }
}

}  // namespace

FactorGraph read_uai(const fs::path& path) { return read_with(parse_model, path); }

std::vector<ObservedLabel> read_evidence(const fs::path& path) { return read_with(parse_evidence, path); }

}  // namespace julesz
