#pragma once

#include <cstring>
#include <numeric>

#include "common/base/parallel_for.h"
#include "common/formats/tachyon/words.h"

namespace mpitrace {

// Returns the parts' bytes as one array, and frees each part once it is copied.
template <class Element, class Number>
UninitializedVector<Element> concatenated(std::vector<UninitializedVector<Number>> parts,
                                          int threads) {
  std::vector<std::size_t> starts = {0};
  for (const auto& part : parts) starts.push_back(starts.back() + part.size() * sizeof(Number));
  UninitializedVector<Element> all(starts.back() / sizeof(Element));
  parallel_for(threads, parts.size(), 3, [&](std::size_t i) {
    const UninitializedVector<Number> part = std::move(parts[i]);
    if (!part.empty())
      std::memcpy(reinterpret_cast<char*>(all.data()) + starts[i], part.data(),
                  starts[i + 1] - starts[i]);
  });
  return all;
}

// Reads a list of `count` Elements, each of which consists of Numbers. read() returns the next
// Number, or throws. take(tokens) returns nothing unless read() would give the same, and may run on
// any thread. No memory is reserved in advance, since the count in the file may be wrong.
template <class Element, class Take, class Read>
UninitializedVector<Element> read_list(TachyonWords& words, std::size_t count, int threads,
                                       const Take& take, const Read& read) {
  using Number = std::invoke_result_t<Read>;
  using Numbers = UninitializedVector<Number>;
  std::size_t left = count * sizeof(Element) / sizeof(Number);
  std::vector<Numbers> parts(1);
  const auto parse = [&, scratch = Numbers()](std::string_view text) mutable -> TextStream::Merge {
    Tokenizer tokens(text, TachyonWords::kSyntax);
    scratch.clear();
    while (const auto number = take(tokens)) scratch.push_back(*number);
    const std::size_t used = tokens.is_at_end() ? text.size() : tokens.here().data() - text.data();
    return [&parts, &left, used, part = scratch]() mutable -> std::size_t {
      if (part.size() > left) return 0;
      left -= part.size();
      parts.push_back(std::move(part));
      parts.emplace_back();
      return used;
    };
  };
  for (; left > 0; --left) {
    words.forget_within_statement();
    if (words.is_at_cut()) words.parse_in_parallel(parse);
    if (left == 0) break;
    parts.back().push_back(read());
  }
  return concatenated<Element>(std::move(parts), threads);
}

// Reads a list of points or colours. `read` is how the words give one of their three numbers.
template <class Element, class Number = double>
UninitializedVector<Element> read_triples(
    TachyonWords& words, std::size_t count, int threads, std::string_view what,
    double (TachyonWords::*read)(std::string_view) = &TachyonWords::number) {
  static_assert(sizeof(Element) == 3 * sizeof(Number));
  const auto take = [](Tokenizer& tokens) -> std::optional<Number> {
    double value = 0;
    if (!tokens.take_number(value, -kMaxMagnitude, kMaxMagnitude)) return std::nullopt;
    return static_cast<Number>(value);
  };
  return read_list<Element>(words, count, threads, take,
                            [&] { return static_cast<Number>((words.*read)(what)); });
}

}  // namespace mpitrace
