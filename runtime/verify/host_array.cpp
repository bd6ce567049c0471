#include "runtime/verify/host_array.hpp"

#include <cstring>
#include <new>

#include "formula/error.hpp"
#include "formula/reference/sketch.h"
#include "formula/spl/run_time.hpp"
#include "os/memory.hpp"

namespace volute {

namespace {

std::shared_ptr<void> memory_past_line(Size bytes, Size offset) {
  constexpr auto line = std::align_val_t{Caches::line_bytes};
  void* const memory = operator new(round_up(offset + bytes + 1, Caches::line_bytes), line);
  return {std::shared_ptr<void>(memory, [](void* start) { operator delete(start, line); }),
          static_cast<char*>(memory) + offset};
}

/// Whole pages, between two that may not be touched.
std::shared_ptr<void> guarded_memory(Size bytes, Size real, Placement placement) {
  const Size page = static_cast<Size>(os::page_bytes()), room = round_up(bytes + real, page);
  const std::shared_ptr<std::byte> owner = os::map_pages(room + 2 * page, os::Access::None);
  std::byte* const first = owner.get() + page;
  if (os::protect(first, room, os::Access::ReadWrite)) throw std::bad_alloc();
  return {owner, first + (placement == Placement::BeforeGuard ? room - bytes
                          : placement == Placement::Unaligned ? real
                                                              : 0)};
}

std::vector<HostArray> buffers_for(const ArrayMap& map, Precision precision, Placement placement) {
  std::vector<HostArray> buffers;
  for (Size array = 0; array < map.arrays(); ++array)
    buffers.emplace_back(map.of_array(array).length, map.type.value_or(precision), placement);
  return buffers;
}

std::vector<Real> contents_of(const std::vector<HostArray>& buffers, Size length) {
  std::vector<Real> contents;
  for (const HostArray& array : buffers) {
    std::vector<Real> values = array.values();
    values.resize(length);
    contents.insert(contents.end(), values.begin(), values.end());
  }
  return contents;
}

}  // namespace

HostArray::HostArray(Size length, ScalarType type, Placement placement)
    : length_(length), type_(type) {
  const Size real = bytes_of(type), bytes = length * real;
  memory_ = placement == Placement::Aligned      ? memory_past_line(bytes, 0)
            : placement == Placement::Misaligned ? memory_past_line(bytes, 16)
                                                 : guarded_memory(bytes, real, placement);
  clear();
}

void HostArray::clear() { std::memset(data(), 0xFF, length_ * bytes_of(type_)); }

void HostArray::assign(const std::vector<Real>& values) {
  ensure(count_of(values) == length_, "an array is filled whole");
  for (Size i = 0; i < length_; ++i)
    volute_sketch_put(data(), number_of(type_), i, static_cast<double>(values[i]));
}

std::vector<Real> HostArray::values() const {
  std::vector<Real> all(length_);
  for (Size i = 0; i < length_; ++i) all[i] = volute_sketch_get(data(), number_of(type_), i);
  return all;
}

std::vector<Size> bytes_of_parameters(const Arrays& arrays, Precision precision) {
  std::vector<Size> bytes;
  for (const ArrayMap* side : {&arrays.in, &arrays.out}) {
    for (Size array = 0; array < side->arrays(); ++array)
      bytes.push_back(side->of_array(array).length * bytes_of(side->type.value_or(precision)));
  }
  for (const NamedDiagonal& diagonal : arrays.diagonals)
    bytes.push_back(diagonal.reals() * bytes_of(precision));
  return bytes;
}

CallBuffers::CallBuffers(const Arrays& arrays, Precision precision, Placement placement)
    : in_length_(arrays.in.length),
      in_(buffers_for(arrays.in, precision, placement)),
      out_(arrays.in_place ? in_ : std::vector<HostArray>()) {
  out_.erase(out_.begin() + std::min(count_of(out_), arrays.out.arrays()), out_.end());
  while (count_of(out_) < arrays.out.arrays())
    out_.emplace_back(arrays.out.length, arrays.out.type.value_or(precision), placement);
  for (const NamedDiagonal& diagonal : arrays.diagonals) {
    std::vector<Real> entries(diagonal.reals());
    for (Size i = 0; i < count_of(entries); ++i) entries[i] = stand_in(diagonal, i);
    diagonals_.emplace_back(diagonal.reals(), precision, placement).assign(entries);
  }
}

std::vector<void*> CallBuffers::pointers() const {
  std::vector<void*> all;
  for (const std::vector<HostArray>* side : {&in_, &out_, &diagonals_}) {
    for (const HostArray& array : *side) all.push_back(array.data());
  }
  return all;
}

void CallBuffers::assign_input(const std::vector<Real>& contents) {
  auto first = contents.begin();
  for (HostArray& array : in_) {
    array.assign({first, first + array.length()});
    first += in_length_;
  }
}

void CallBuffers::clear_output() {
  for (HostArray& array : out_) array.clear();
}

std::vector<Real> CallBuffers::input() const { return contents_of(in_, in_length_); }

std::vector<Real> CallBuffers::output() const { return contents_of(out_, out_.front().length()); }

}  // namespace volute
