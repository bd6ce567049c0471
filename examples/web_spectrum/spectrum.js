const element = (id) => document.getElementById(id);
const status = element('status'), canvas = element('spectrum'), pen = canvas.getContext('2d');
const LOWEST_HERTZ = 40, LOWEST_DECIBELS = -120;

const {instance: {exports: wasm}} = await WebAssembly.instantiateStreaming(fetch('spectrum.wasm'));
const samples = new Float32Array(wasm.memory.buffer, wasm.samples(), wasm.sampleCount());
const decibels = new Float32Array(wasm.memory.buffer, wasm.decibels(), wasm.binCount());

// The analyser only keeps the latest samples. Its own FFT is not used.
let audio, analyser, stopSource = () => {};

function draw() {
  analyser.getFloatTimeDomainData(samples);
  wasm.transform();

  const hertzOf = (bin) => bin * audio.sampleRate / samples.length;
  const octaves = Math.log2(audio.sampleRate / 2 / LOWEST_HERTZ);
  const x = (hertz) => canvas.width * Math.log2(hertz / LOWEST_HERTZ) / octaves;
  const y = (level) => canvas.height * level / LOWEST_DECIBELS;
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.font = '14px system-ui';
  pen.fillStyle = '#8a96a6';
  for (const hertz of [100, 1000, 10000]) pen.fillText(`${hertz} Hz`, x(hertz), canvas.height - 6);
  for (const level of [-20, -60, -100]) pen.fillText(`${level} dB`, 6, y(level));
  pen.strokeStyle = '#40e0a0';
  pen.beginPath();
  let peak = 1;
  for (let bin = 1; bin < decibels.length; ++bin) {
    pen.lineTo(x(hertzOf(bin)), y(decibels[bin]));
    if (decibels[bin] > decibels[peak]) peak = bin;
  }
  pen.stroke();
  status.value = `Peak: ${hertzOf(peak).toFixed(0)} Hz, ${decibels[peak].toFixed(1)} dB`;
  requestAnimationFrame(draw);
}

// `start` connects a source to the analyser, and gives a function that stops it.
function listenTo(start) {
  if (!audio) {
    // A browser allows sound only after a click.
    audio = new AudioContext();
    analyser = new AnalyserNode(audio, {fftSize: samples.length});
    requestAnimationFrame(draw);
  }
  stopSource();
  stopSource = start();
}

element('tone').onclick = () => listenTo(() => {
  const tone = new OscillatorNode(audio), pitch = element('pitch');
  pitch.oninput = () => tone.frequency.value = pitch.value;
  pitch.oninput();
  tone.connect(analyser);
  tone.start();
  return () => tone.stop();
});

element('microphone').onclick = async (event) => {
  try {
    const untreated = {echoCancellation: false, noiseSuppression: false, autoGainControl: false};
    const stream = await navigator.mediaDevices.getUserMedia({audio: untreated});
    listenTo(() => {
      audio.createMediaStreamSource(stream).connect(analyser);
      return () => stream.getTracks().forEach((track) => track.stop());
    });
  } catch (error) {
    event.target.textContent = `Microphone (${error.message})`;
  }
};

element('tone').disabled = element('microphone').disabled = false;
status.value = 'Choose a source.';
