#pragma once

#include "common/formats/particles/first_frame.h"
#include "common/formats/particles/legend.h"
#include "common/formats/settings/looks.h"

// These functions throw InputError for looks that the columns do not allow.
namespace mpitrace {

// Returns those of a file's columns that the looks need, and those in `also`, from x, y and z on.
Columns columns_for(const Looks& looks, const Columns& available,
                    const std::vector<std::string>& also = {});

// Returns the names of the columns on which any look's default depends.
std::vector<std::string> default_columns(const Columns& available);

struct StyledLooks {
  ParticleStyle style;
  Legend legend;
  // These say what was chosen, and what was asked for in vain.
  std::vector<std::string> notes;
};

// `columns` are those of the frame that is shown, and have the names of the first frame's.
StyledLooks make_style(const Looks& looks, const FirstFrame& first, const Columns& columns);

}  // namespace mpitrace
