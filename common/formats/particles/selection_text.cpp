#include "common/formats/particles/selection_text.h"

#include "common/formats/text/numbers.h"
#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

// A recursive descent parser. Negations are pushed down to the comparisons, by De Morgan's laws.
class SelectionParser {
 public:
  explicit SelectionParser(std::string_view text) : text_(text), rest_(text) { advance(); }

  std::vector<WrittenTerm> parse() && {
    if (token_.empty()) return {};
    parse_joined(false, false, 0);
    if (!token_.empty()) refuse("'and' or 'or'");
    return std::move(terms_);
  }

 private:
  using Operator = Selection::Operator;
  static constexpr int kMaxNesting = 100;
  static constexpr std::size_t kMaxTerms = 2000;

  [[noreturn]] void refuse(std::string_view wanted) const {
    throw InputError(fmt::format("needs {} {} in {}", wanted,
                                 token_.empty() ? "at the end" : "at " + in_quotes(token_),
                                 in_quotes(text_)));
  }

  std::string_view advance() {
    rest_ = trimmed(rest_);
    std::size_t size = std::min<std::size_t>(rest_.size(), 1);
    if (rest_.starts_with('"') || rest_.starts_with('\'')) {
      size = rest_.find(rest_[0], 1) + 1;
      if (size == 0) throw InputError("has a quote that is never closed");
    } else if (rest_.find_first_of("<>=!&|") == 0) {
      size = rest_.size() > 1 && (rest_[1] == '=' || rest_[1] == rest_[0]) ? 2 : 1;
    } else if (rest_.find_first_of("()") != 0) {
      size = std::min(rest_.size(), rest_.find_first_of(" \t\r\n<>=!&|()"));
    }
    return std::exchange(token_, std::exchange(rest_, rest_.substr(size)).substr(0, size));
  }

  bool take(std::string_view word, std::string_view other_form) {
    if (!equal_ignoring_case(token_, word) && token_ != other_form) return false;
    advance();
    return true;
  }

  void parse_joined(bool by_and, bool is_negated, int depth) {
    const auto parse_part = [&] {
      by_and ? parse_factor(is_negated, depth) : parse_joined(true, is_negated, depth);
    };
    for (parse_part(); by_and ? take("and", "&&") : take("or", "||");) {
      parse_part();
      terms_.push_back({by_and != is_negated ? Operator::kAnd : Operator::kOr});
    }
  }

  void parse_factor(bool is_negated, int depth) {
    if (depth > kMaxNesting || terms_.size() + 1 >= kMaxTerms)
      throw InputError(fmt::format("is beyond the limit of {} comparisons, {} deep", kMaxTerms / 2,
                                   kMaxNesting));
    if (take("not", "!")) return parse_factor(!is_negated, depth + 1);
    if (!take("(", "(")) return parse_comparison(is_negated);
    parse_joined(false, is_negated, depth + 1);
    if (!take(")", ")")) refuse("a ')'");
  }

  std::string_view take_operand(std::string_view wanted) {
    if (token_.empty() || token_.find_first_of("<>=!&|()") == 0) refuse(wanted);
    return advance();
  }

  void parse_comparison(bool is_negated) {
    // These three are in the order of Operator.
    constexpr std::array<std::string_view, 6> kSigns = {"<", "<=", "==", "!=", ">=", ">"};
    constexpr std::array kOpposites = {Operator::kAtLeast, Operator::kGreater, Operator::kUnequal,
                                       Operator::kEqual,   Operator::kLess,    Operator::kAtMost};
    constexpr std::array kMirrored = {5, 4, 2, 3, 1, 0};
    std::string_view left = take_operand("a column");
    std::size_t op = std::ranges::find(kSigns, token_ == "=" ? "==" : token_) - kSigns.begin();
    if (op == kSigns.size()) refuse("one of < <= == != >= >");
    advance();
    std::string_view right = take_operand("a value");
    if (to_number(left)) {
      std::swap(left, right);
      op = kMirrored[op];
    }
    const bool is_quoted = right[0] == '"' || right[0] == '\'';
    terms_.push_back({is_negated ? kOpposites[op] : static_cast<Operator>(op), std::string(left),
                      std::string(is_quoted ? right.substr(1, right.size() - 2) : right),
                      is_quoted});
  }

  std::string_view text_;
  std::string_view rest_;
  std::string_view token_;
  std::vector<WrittenTerm> terms_;
};

}  // namespace

std::vector<WrittenTerm> parse_selection(std::string_view text) {
  return SelectionParser(text).parse();
}

}  // namespace mpitrace
