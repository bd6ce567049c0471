// ofdm TEXT
//
// Sends a text on 64 subcarriers with QPSK, through a channel with echoes and noise, and prints
// what arrives. The cyclic prefix turns the echoes into one factor for each subcarrier, which a
// first, known symbol reveals.
#include <array>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include "radio.hpp"

constexpr std::size_t carriers = 64, prefix = 16, bytes_of_symbol = carriers / 4;

using Sample = std::complex<float>;
using Symbol = std::array<Sample, carriers>;
using Signal = std::vector<Sample>;

void send(const Symbol& symbol, Signal& signal) {
  Symbol wave;
  radio_idft_64_f32(symbol, wave);
  signal.insert(signal.end(), wave.end() - prefix, wave.end());
  signal.insert(signal.end(), wave.begin(), wave.end());
}

Signal modulate(const std::string& text) {
  Signal signal;
  Symbol symbol;
  symbol.fill(1);
  send(symbol, signal);
  for (std::size_t first = 0; first < text.size(); first += bytes_of_symbol) {
    for (std::size_t k = 0; k < carriers; ++k) {
      const int bits = first + k / 4 < text.size() ? text[first + k / 4] >> k % 4 * 2 : 0;
      symbol[k] = {bits & 1 ? -1.0F : 1.0F, bits & 2 ? -1.0F : 1.0F};
    }
    send(symbol, signal);
  }
  return signal;
}

Signal through_channel(const Signal& sent) {
  std::mt19937 dice(1);
  std::normal_distribution<float> noise(0, 0.02F);
  Signal received(sent.size());
  for (std::size_t i = 0; i < sent.size(); ++i) {
    received[i] = Sample(0.3F, -0.9F) * sent[i] + Sample(noise(dice), noise(dice));
    if (i >= 3) received[i] += Sample(0.2F, 0.3F) * sent[i - 3];
    if (i >= 11) received[i] += 0.2F * sent[i - 11];
  }
  return received;
}

std::string demodulate(std::span<const Sample> signal) {
  Symbol channel, symbol;
  radio_dft_64_f32(signal.subspan(prefix), channel);
  std::string text;
  for (std::size_t start = prefix + carriers; start < signal.size(); start += prefix + carriers) {
    radio_dft_64_f32(signal.subspan(start + prefix), symbol);
    for (std::size_t k = 0; k < carriers; ++k) {
      const Sample point = symbol[k] / channel[k];
      if (k % 4 == 0) text += '\0';
      text.back() = static_cast<char>(text.back() | ((point.real() < 0) + 2 * (point.imag() < 0))
                                                        << k % 4 * 2);
    }
  }
  return text.substr(0, text.find('\0'));
}

int main(int argc, char** argv) {
  std::cout << demodulate(
                   through_channel(modulate(argc > 1 ? argv[1] : "Hello through the echoes")))
            << '\n';
}
