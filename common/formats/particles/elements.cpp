#include "common/formats/particles/elements.h"

#include <gemmi/elem.hpp>

#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

constexpr Value kHeaviestElement = 118;

// These are Jmol's colours, from hydrogen on.
constexpr std::array<PackedColour, 109> kElementColours = {
    0xffffff, 0xd9ffff, 0xcc80ff, 0xc2ff00, 0xffb5b5, 0x909090, 0x3050f8, 0xff0d0d, 0x90e050,
    0xb3e3f5, 0xab5cf2, 0x8aff00, 0xbfa6a6, 0xf0c8a0, 0xff8000, 0xffff30, 0x1ff01f, 0x80d1e3,
    0x8f40d4, 0x3dff00, 0xe6e6e6, 0xbfc2c7, 0xa6a6ab, 0x8a99c7, 0x9c7ac7, 0xe06633, 0xf090a0,
    0x50d050, 0xc88033, 0x7d80b0, 0xc28f8f, 0x668f8f, 0xbd80e3, 0xffa100, 0xa62929, 0x5cb8d1,
    0x702eb0, 0x00ff00, 0x94ffff, 0x94e0e0, 0x73c2c9, 0x54b5b5, 0x3b9e9e, 0x248f8f, 0x0a7d8c,
    0x006985, 0xc0c0c0, 0xffd98f, 0xa67573, 0x668080, 0x9e63b5, 0xd47a00, 0x940094, 0x429eb0,
    0x57178f, 0x00c900, 0x70d4ff, 0xffffc7, 0xd9ffc7, 0xc7ffc7, 0xa3ffc7, 0x8fffc7, 0x61ffc7,
    0x45ffc7, 0x30ffc7, 0x1fffc7, 0x00ff9c, 0x00e675, 0x00d452, 0x00bf38, 0x00ab24, 0x4dc2ff,
    0x4da6ff, 0x2194d6, 0x267dab, 0x266696, 0x175487, 0xd0d0e0, 0xffd123, 0xb8b8d0, 0xa6544d,
    0x575961, 0x9e4fb5, 0xab5c00, 0x754f45, 0x428296, 0x420066, 0x007d00, 0x70abfa, 0x00baff,
    0x00a1ff, 0x008fff, 0x0080ff, 0x006bff, 0x545cf2, 0x785ce3, 0x8a4fe3, 0xa136d4, 0xb31fd4,
    0xb31fba, 0xb30da6, 0xbd0d87, 0xc70066, 0xcc0059, 0xd1004f, 0xd90045, 0xe00038, 0xe6002e,
    0xeb0026};

bool is_letter(char letter) { return lower_letter(letter) >= 'a' && lower_letter(letter) <= 'z'; }

std::string_view leading_letters(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_letter)};
}

gemmi::El element_named(std::string_view symbol) {
  if (symbol.size() > 2 || leading_letters(symbol) != symbol) return gemmi::El::X;
  return gemmi::find_element(std::string(symbol).c_str());
}

std::string symbol_or(gemmi::El element, std::string_view otherwise) {
  return element == gemmi::El::X ? std::string(otherwise) : gemmi::element_name(element);
}

// Returns the element of an ion, whose residue is named as it is.
gemmi::El element_of_ion(std::string_view letters) {
  using gemmi::El;
  constexpr std::array<std::pair<std::string_view, El>, 9> kCharmmNames = {{{"SOD", El::Na},
                                                                            {"CLA", El::Cl},
                                                                            {"POT", El::K},
                                                                            {"CAL", El::Ca},
                                                                            {"CES", El::Cs},
                                                                            {"LIT", El::Li},
                                                                            {"RUB", El::Rb},
                                                                            {"BAR", El::Ba},
                                                                            {"IOD", El::I}}};
  for (const auto& [name, element] : kCharmmNames) {
    if (name == letters) return element;
  }
  return element_named(letters);
}

}  // namespace

bool is_element(std::string_view symbol) { return element_named(symbol) != gemmi::El::X; }

std::string element_of_word(std::string_view word) {
  if (const Value number = label_of(word); number >= 1 && number <= kHeaviestElement)
    return gemmi::element_name(static_cast<gemmi::El>(number));
  const std::string_view letters = leading_letters(word);
  if (is_element(letters)) return symbol_or(element_named(letters), word);
  // Force fields call their types OW, HW1, CT and the like.
  const bool is_organic = letters.size() >= 2 && letters.size() <= 3 &&
                          letters[1] != lower_letter(letters[1]) &&
                          std::string_view("HCNOSP").find(letters[0]) != std::string_view::npos;
  return is_organic ? element_of_atom(word, word, false) : std::string(word);
}

std::string element_of_atom(std::string_view name, std::string_view residue,
                            bool follows_pdb_alignment) {
  const std::string_view whole = trimmed(name);
  // Some hydrogens' names start with a digit.
  const std::string_view letters =
      leading_letters(whole.substr(std::min(whole.size(), whole.find_first_not_of("0123456789"))));
  if (letters == leading_letters(trimmed(residue)) || trimmed(residue) == "ION") {
    if (const gemmi::El ion = element_of_ion(letters); ion != gemmi::El::X)
      return symbol_or(ion, {});
  }
  // Elsewhere, two letters are a symbol only if they name no atom of a protein or a nucleic acid.
  constexpr std::array kPlainSymbols = {"CL", "BR", "FE", "ZN", "MG", "MN",
                                        "CU", "SE", "SI", "LI", "AL", "AU"};
  const std::string_view two = letters.substr(0, 2);
  const bool has_two_letters =
      two.size() == 2 && is_element(two) &&
      (two[1] == lower_letter(two[1]) || std::ranges::count(kPlainSymbols, letters) > 0 ||
       (follows_pdb_alignment && name.starts_with(two) && whole.size() < 4) ||
       !is_element(two.substr(0, 1)));
  return symbol_or(element_named(letters.substr(0, has_two_letters ? 2 : 1)), whole);
}

std::optional<float> element_radius(std::string_view symbol) {
  if (!is_element(symbol)) return std::nullopt;
  return gemmi::vdw_radius(element_named(symbol));
}

std::optional<PackedColour> element_colour(std::string_view symbol) {
  if (!is_element(symbol)) return std::nullopt;
  const auto number =
      static_cast<std::size_t>(gemmi::Element(element_named(symbol)).atomic_number());
  return kElementColours[std::min(number, kElementColours.size()) - 1];
}

}  // namespace mpitrace
