#pragma once

#include <optional>
#include <string>

#include "common/scene/particles/style.h"

// The chemical elements. Where these functions find no element, they return the text itself.
namespace mpitrace {

// Returns the symbol for a word that is one in any case, an atomic number, or a symbol with a
// suffix, as in Fe2+.
std::string element_of_word(std::string_view word);

// Returns the symbol for an atom of a PDB, mmCIF or GRO file whose element is not given.
// `follows_pdb_alignment` says that a name in the first of its four places starts with a symbol of
// two letters.
std::string element_of_atom(std::string_view name, std::string_view residue,
                            bool follows_pdb_alignment);

bool is_element(std::string_view symbol);

// These return nothing for a text that is no symbol. The radius is van der Waals', in ångströms,
// and the colour is Jmol's.
std::optional<float> element_radius(std::string_view symbol);
std::optional<PackedColour> element_colour(std::string_view symbol);

}  // namespace mpitrace
