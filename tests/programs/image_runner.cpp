// Loads an image from a file, so that the loader, the services and the threads run on the emulated
// processor too. tests/support/machine_code.cpp writes the file, and builds this for AArch64.
#include <fstream>
#include <string>

#include "runtime/jit/loaded_image.hpp"

/// The entry point of the image in the file `name`, with its tables filled. It stays loaded.
extern "C" void* load_entry_point(const char* name) {
  volute::jit::Image image;
  std::ifstream file(name, std::ios::binary);
  volute::Size fill = 0;
  std::size_t constants = 0, code = 0;
  file >> image.zeroed_bytes >> image.constant_bytes >> image.kept_buffers >> fill >>
      image.entry_points[name] >> constants >> code;
  file.ignore();
  image.constants.resize(constants);
  image.code.resize(code);
  for (std::vector<std::byte>* part : {&image.constants, &image.code})
    file.read(reinterpret_cast<char*>(part->data()), static_cast<std::streamsize>(part->size()));
  if (fill >= 0) image.fill = fill;
  auto* const loaded = new volute::jit::LoadedImage(image);
  loaded->fill_tables();
  return loaded->entry_point(name);
}
