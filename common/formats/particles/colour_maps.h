#pragma once

#include "common/formats/settings/looks.h"

namespace mpitrace {

// A map is linear between its colours at multiples of this.
inline constexpr std::size_t kLevelsBetweenStops = 15;

// Returns the map's 256 colours.
std::vector<PackedColour> colours_of(ColourMap map);

// Categories take these in turn. The first seven are Okabe and Ito's, and the others Paul Tol's,
// all chosen so that the colour-blind can tell them apart.
inline constexpr std::array<PackedColour, 23> kPalette = {
    0x56b4e9, 0xe69f00, 0x009e73, 0xd55e00, 0x0072b2, 0xcc79a7, 0xf0e442, 0xbbbbbb,
    0x882255, 0x44aa99, 0x999933, 0x332288, 0xcc6677, 0x117733, 0xddcc77, 0xaa4499,
    0x99ddff, 0xee8866, 0xbbcc33, 0xffaabb, 0x77aadd, 0xeedd88, 0x44bb99};

}  // namespace mpitrace
