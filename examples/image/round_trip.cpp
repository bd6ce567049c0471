// round_trip STEP < IN.pgm > OUT.pgm
//
// Does to a grey picture what JPEG does: the DCT of each 8 by 8 block, rounding to multiples of a
// step, and the way back. A step of 0.1 loses nothing, and one of 50 shows the blocks.
#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <string>
#include <vector>

#include "blocks.hpp"

struct Picture {
  int width = 0, height = 0;
  std::vector<char> pixels;

  /// Beyond the edges, the last row and column repeat.
  char& at(int x, int y) {
    return pixels[std::size_t(std::min(y, height - 1)) * width + std::min(x, width - 1)];
  }
};

/// Gives how many coefficients are left.
long round_block(Picture& picture, int left, int top, float step) {
  std::array<float, 64> block;
  for (int i = 0; i < 64; ++i)
    block[i] = static_cast<unsigned char>(picture.at(left + i % 8, top + i / 8));
  blocks_forward_f32(block, block);
  for (float& coefficient : block) coefficient = step * std::round(coefficient / step);
  const long kept = 64 - std::count(block.begin(), block.end(), 0);
  blocks_inverse_f32(block, block);
  // Backwards, so that a pixel at an edge gets its own value last.
  for (int i = 63; i >= 0; --i)
    picture.at(left + i % 8, top + i / 8) =
        static_cast<char>(std::clamp(std::lround(block[i]), 0L, 255L));
  return kept;
}

int main(int argc, char** argv) {
  const float step = argc == 2 ? std::strtof(argv[1], nullptr) : 0;
  Picture picture;
  std::string format;
  int white = 0;
  if (step > 0) (std::cin >> format >> picture.width >> picture.height >> white).ignore();
  if (format == "P5" && white == 255 && picture.width > 0 && picture.height > 0)
    picture.pixels.resize(std::size_t(picture.width) * picture.height);
  if (picture.pixels.empty() || !std::cin.read(picture.pixels.data(), std::ssize(picture.pixels))) {
    std::cerr << "usage: round_trip STEP < IN.pgm > OUT.pgm, for a binary PGM of 8 bits without "
                 "comments\n";
    return 2;
  }
  long kept = 0;
  for (int top = 0; top < picture.height; top += 8) {
    for (int left = 0; left < picture.width; left += 8)
      kept += round_block(picture, left, top, step);
  }
  std::cout << "P5\n" << picture.width << ' ' << picture.height << "\n255\n";
  std::cout.write(picture.pixels.data(), std::ssize(picture.pixels));
  std::cerr << kept << " coefficients for " << picture.pixels.size() << " pixels\n";
}
