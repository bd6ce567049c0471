"""examples/web_spectrum, in a headless Chromium whose microphone plays a file."""

import functools
import http.server
import math
import shutil
import struct
import subprocess
import threading
import wave

import pytest
from playwright.sync_api import sync_playwright

from conftest import CHECKOUT

# The status names a peak within a bin of those hertz, at nearly that level.
SHOWS_PEAK = """([hertz, decibels]) => {
  const shown = document.getElementById('status').value.match(/(\\d+) Hz, (\\S+) dB/);
  return shown && Math.abs(shown[1] - hertz) < 24 && Math.abs(shown[2] - decibels + 0.7) < 0.8;
}"""

# The column of the curve's highest point.
TOP_OF_CURVE = """() => {
  const canvas = document.getElementById('spectrum');
  const {data} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  for (let i = 0; i < data.length; i += 4) {
    if (data[i + 3] > 100 && data[i + 1] > data[i] + 100) return i / 4 % canvas.width;
  }
}"""


@pytest.fixture
def site(native, tmp_path):
    source, build = CHECKOUT / "examples" / "web_spectrum", tmp_path / "build"
    subprocess.run(["cmake", "--install", native.program.parent, "--prefix", tmp_path], check=True)
    options = ["--toolchain", source / "wasm32.cmake", f"-DCMAKE_PREFIX_PATH={tmp_path}"]
    subprocess.run(["cmake", "-S", source, "-B", build, *options], check=True)
    subprocess.run(["cmake", "--build", build], check=True)
    code = subprocess.check_output(["llvm-objdump", "-d", build / "page" / "spectrum.wasm"])
    assert b"f32x4.mul" in code
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=build / "page")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def write_sine(path, hertz, amplitude):
    rate = 48000
    samples = [
        round(32767 * amplitude * math.sin(math.tau * hertz * i / rate)) for i in range(rate)
    ]
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(struct.pack(f"<{rate}h", *samples))


def test_the_page_draws_the_spectrum_of_a_tone_and_of_the_microphone(site, tmp_path):
    write_sine(tmp_path / "voice.wav", 1500, 0.1)
    flags = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={tmp_path / 'voice.wav'}",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page()
        errors = []
        page.on("pageerror", errors.append)
        page.goto(site)

        page.click("#tone")
        page.wait_for_function(SHOWS_PEAK, arg=[440, 0])
        low = page.evaluate(TOP_OF_CURVE)
        page.fill("#pitch", "5000")
        page.wait_for_function(SHOWS_PEAK, arg=[5000, 0])
        high = page.evaluate(TOP_OF_CURVE)
        page.click("#microphone")
        page.wait_for_function(SHOWS_PEAK, arg=[1500, -20])
        assert low < page.evaluate(TOP_OF_CURVE) < high
        page.screenshot(path=tmp_path / "page.png")
        assert errors == []
