#pragma once

#include <boost/serialization/map.hpp>

#include "common/base/archive.h"
#include "common/formats/particles/particle_file.h"

// These let ranks send each other what they have found in a particle file.
namespace mpitrace {

template <class Archive>
void serialize(Archive& archive, GzipPoint& point, unsigned /*version*/) {
  transfer(archive, point.offset, point.packed_offset, point.bits, point.window);
}

template <class Archive>
void serialize(Archive& archive, Field& field, unsigned /*version*/) {
  transfer(archive, field.name, field.kind, field.word, field.reading);
}

template <class Archive>
void serialize(Archive& archive, Frame& frame, unsigned /*version*/) {
  FileRange& body = frame.body;
  std::optional<GzipPoint> point;
  if (body.point) point = *body.point;
  transfer(archive, frame.number, frame.records, frame.hash, body.offset, body.bytes, body.line,
           point, frame.has_bare_returns, frame.layout, frame.delimiter, frame.words,
           frame.words_vary, frame.may_lack_positions, frame.places, frame.preamble, frame.fields,
           frame.position_words, frame.to_position, frame.origin, frame.atom_words, frame.cell);
  if (point && !body.point) body.point = std::make_shared<GzipPoint>(std::move(*point));
}

template <class Archive>
void serialize(Archive& archive, FramePlace& place, unsigned /*version*/) {
  transfer(archive, place.atoms, place.coordinates);
}

template <class Archive>
void serialize(Archive& archive, Column& column, unsigned /*version*/) {
  transfer(archive, column.name, column.kind, column.offset, column.range, column.labels);
}

template <class Archive>
void serialize(Archive& archive, FirstFrame& first, unsigned /*version*/) {
  transfer(archive, first.columns, first.cell, first.spacing, first.core, first.selected,
           first.all);
}

}  // namespace mpitrace
