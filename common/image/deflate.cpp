#include "common/image/deflate.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <new>
#include <vector>

#include "common/image/prefix_code.h"

// RFC 1951 defines the deflate format, and RFC 1950 the zlib stream around it.
namespace mpitrace {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t kMaxDistance = 32768;
constexpr std::size_t kMaxMatch = 258;
constexpr std::size_t kEndOfBlock = 256;
constexpr std::size_t kLiteralAndLengthSymbols = 286;
constexpr std::size_t kDistanceSymbols = 30;
// The format allows 15, but four codes of this length fit into one BitWriter::write().
constexpr int kMaxCodeLength = 14;

// The bytes from `start` on repeat those that lie `distance` before them.
struct Match {
  std::uint32_t start;
  std::uint16_t length;
  std::uint16_t distance;
};

std::uint64_t eight_bytes(const std::uint8_t* from) {
  std::uint64_t word = 0;
  std::memcpy(&word, from, sizeof word);
  return word;
}

// Looks for eight equal bytes at every fourth byte, and extends those that it finds both ways.
std::vector<Match> find_matches(std::span<const std::uint8_t> data, MatchDistances distances) {
  for (std::size_t& distance : distances) distance = distance > kMaxDistance ? 1 : distance;
  std::vector<Match> matches;
  for (std::size_t at = 0, covered = 0; at + 8 <= data.size();) {
    const std::uint8_t* here = &data[at];
    const auto found = std::ranges::find_if(distances, [&](std::size_t distance) {
      return distance <= at && eight_bytes(here) == eight_bytes(here - distance);
    });
    if (found == distances.end()) {
      at += 4;
      continue;
    }
    const std::size_t distance = *found;
    std::size_t start = at;
    while (start > std::max(covered, distance) && at - start < 4 &&
           data[start - 1] == data[start - 1 - distance])
      --start;
    const std::size_t limit = std::min(start + kMaxMatch, data.size());
    for (at += 8; at + 8 <= limit; at += 8) {
      const std::uint64_t differing = eight_bytes(&data[at]) ^ eight_bytes(&data[at - distance]);
      if (differing == 0) continue;
      at += std::countr_zero(differing) / 8;
      break;
    }
    matches.push_back({static_cast<std::uint32_t>(start), static_cast<std::uint16_t>(at - start),
                       static_cast<std::uint16_t>(distance)});
    covered = at;
  }
  return matches;
}

// A match's length or distance is written as a symbol's code, followed by extra bits.
struct Symbol {
  unsigned number;
  unsigned extra;
  unsigned extra_bits;
};

// The symbols go by the value's magnitude, and by so many bits after its leading one.
Symbol symbol_for(unsigned value, int precision) {
  const unsigned extra_bits = std::max(static_cast<int>(std::bit_width(value)) - 1 - precision, 0);
  return {(extra_bits << precision) + (value >> extra_bits), value & ((1U << extra_bits) - 1),
          extra_bits};
}

Symbol length_symbol(const Match& match) {
  if (match.length == kMaxMatch) return {kLiteralAndLengthSymbols - 1, 0, 0};
  Symbol symbol = symbol_for(match.length - 3U, 2);
  symbol.number += kEndOfBlock + 1;
  return symbol;
}

Symbol distance_symbol(const Match& match) { return symbol_for(match.distance - 1U, 1); }

class BitWriter {
 public:
  // Eight bytes beyond those that are written get overwritten too.
  explicit BitWriter(char* out) : out_(out) {}

  // `count` is at most 56.
  void write(std::uint64_t bits, unsigned count) {
    pending_ |= bits << pending_count_;
    pending_count_ += count;
    std::memcpy(out_, &pending_, sizeof pending_);
    out_ += pending_count_ / 8;
    pending_ >>= pending_count_ / 8 * 8;
    pending_count_ %= 8;
  }
  void write(Code code) { write(code.bits, code.length); }
  void write(Symbol symbol, const Code* codes) {
    const Code code = codes[symbol.number];
    write(code.bits | std::uint64_t{symbol.extra} << code.length, code.length + symbol.extra_bits);
  }

  void write_literals(std::span<const std::uint8_t> bytes, const Code* codes) {
    for (; bytes.size() >= 4; bytes = bytes.subspan(4)) {
      std::uint64_t bits = 0;
      unsigned count = 0;
      for (const std::uint8_t byte : bytes.first<4>()) {
        bits |= std::uint64_t{codes[byte].bits} << count;
        count += codes[byte].length;
      }
      write(bits, count);
    }
    for (const std::uint8_t byte : bytes) write(codes[byte]);
  }

  void fill_byte() { write(0, (8 - pending_count_) % 8); }
  const char* end() const { return out_; }

 private:
  char* out_;
  std::uint64_t pending_ = 0;
  unsigned pending_count_ = 0;
};

// Writes the header of a block with dynamic codes.
BitWriter write_header(BitWriter out, bool is_final, std::vector<Code> codes,
                       std::span<const Code> distance_codes) {
  constexpr unsigned kManyZeros = 18;
  constexpr std::ptrdiff_t kFewestZeros = 11;
  constexpr std::ptrdiff_t kMostZeros = 138;
  constexpr std::array kOrder = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
  codes.insert(codes.end(), distance_codes.begin(), distance_codes.end());
  std::vector<Symbol> symbols;
  std::array<std::uint32_t, kOrder.size()> counts{};
  for (auto code = codes.begin(); code != codes.end(); ++counts[symbols.back().number]) {
    const auto zeros =
        std::min(std::ranges::find_if(code, codes.end(), &Code::length) - code, kMostZeros);
    symbols.push_back(zeros < kFewestZeros
                          ? Symbol{code->length, 0, 0}
                          : Symbol{kManyZeros, static_cast<unsigned>(zeros - kFewestZeros), 7});
    code += zeros < kFewestZeros ? 1 : zeros;
  }
  const std::vector<Code> length_codes = prefix_code(counts, 7);
  out.write(is_final ? 0b101 : 0b100, 3);
  out.write(kLiteralAndLengthSymbols - 257, 5);
  out.write(kDistanceSymbols - 1, 5);
  out.write(kOrder.size() - 4, 4);
  for (const int symbol : kOrder) out.write(length_codes[symbol].length, 3);
  for (const Symbol& symbol : symbols) out.write(symbol, length_codes.data());
  return out;
}

// Calls literals(bytes) and repeat(match) in the order of the data.
void for_each_piece(std::span<const std::uint8_t> data, std::span<const Match> matches,
                    const auto& literals, const auto& repeat) {
  std::size_t done = 0;
  for (const Match& match : matches) {
    literals(data.subspan(done, match.start - done));
    repeat(match);
    done = match.start + match.length;
  }
  literals(data.subspan(done));
}

struct Counts {
  std::array<std::uint32_t, kLiteralAndLengthSymbols> symbols{};
  std::array<std::uint32_t, kDistanceSymbols> distances{};
};

Counts count_symbols(std::span<const std::uint8_t> data, std::span<const Match> matches) {
  Counts counts;
  // With one table, each count of a frequent byte would wait for the one before.
  std::array<std::array<std::uint32_t, 256>, 4> tables{};
  for_each_piece(
      data, matches,
      [&](std::span<const std::uint8_t> bytes) {
        for (; bytes.size() >= tables.size(); bytes = bytes.subspan(tables.size())) {
          for (std::size_t i = 0; i < tables.size(); ++i) ++tables[i][bytes[i]];
        }
        for (const std::uint8_t byte : bytes) ++counts.symbols[byte];
      },
      [&](const Match& match) {
        ++counts.symbols[length_symbol(match).number];
        ++counts.distances[distance_symbol(match).number];
      });
  for (const auto& table : tables)
    std::ranges::transform(table, counts.symbols, counts.symbols.begin(), std::plus());
  counts.symbols[kEndOfBlock] = 1;
  return counts;
}

}  // namespace

std::string deflate_rows(std::string_view bytes, MatchDistances distances, DeflateForm form) {
  constexpr std::size_t kMaxHeaderAndTrailer = 512;
  const std::span data(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  const std::vector<Match> matches = find_matches(data, distances);
  const Counts counts = count_symbols(data, matches);
  const std::vector<Code> codes = prefix_code(counts.symbols, kMaxCodeLength);
  const std::vector<Code> distance_codes = prefix_code(counts.distances, kMaxCodeLength);

  // A distance's code and both kinds of extra bits take at most 32 bits.
  std::size_t max_bits = 32 * matches.size();
  for (std::size_t i = 0; i < codes.size(); ++i)
    max_bits += std::size_t{counts.symbols[i]} * codes[i].length;
  std::string packed(max_bits / 8 + kMaxHeaderAndTrailer, '\0');
  BitWriter out(packed.data());
  const bool is_zlib = form == DeflateForm::kZlib;
  if (is_zlib) out.write(0x0178, 16);
  out = write_header(out, is_zlib, codes, distance_codes);
  for_each_piece(
      data, matches,
      [&](std::span<const std::uint8_t> literals) { out.write_literals(literals, codes.data()); },
      [&](const Match& match) {
        out.write(length_symbol(match), codes.data());
        out.write(distance_symbol(match), distance_codes.data());
      });
  out.write(codes[kEndOfBlock]);
  // Unfinished blocks end with an empty stored block, whose length starts at a whole byte.
  if (!is_zlib) out.write(0, 3);
  out.fill_byte();
  out.write(is_zlib ? __builtin_bswap32(adler32_z(1, data.data(), data.size())) : 0xffff0000, 32);
  packed.resize(out.end() - packed.data());
  return packed;
}

std::string inflate_up_to(std::size_t size, std::string_view packed, DeflateForm form) {
  std::string data(size, '\0');
  z_stream stream{};
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());
  stream.next_out = reinterpret_cast<Bytef*>(data.data());
  stream.avail_out = static_cast<uInt>(data.size());
  if (inflateInit2(&stream, form == DeflateForm::kZlib ? MAX_WBITS : -MAX_WBITS) != Z_OK)
    throw std::bad_alloc();
  inflate(&stream, Z_SYNC_FLUSH);
  data.resize(stream.total_out);
  inflateEnd(&stream);
  return data;
}

}  // namespace mpitrace
