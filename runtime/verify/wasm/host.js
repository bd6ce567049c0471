// Calls or times the entries of WebAssembly modules, as job.json in this folder says.
'use strict';
const fs = require('fs');
const path = require('path');

const job = JSON.parse(fs.readFileSync(path.join(__dirname, 'job.json')));
const arraysFile = path.join(__dirname, 'arrays');
const contents = fs.readFileSync(arraysFile);
// There are no guard pages, so each array has margins, whose bytes are NaNs as reals.
const MARGIN = 256, LINE = 64, UNTOUCHED = 0xFF;

function load({module, entry}) {
  const binary = fs.readFileSync(path.join(__dirname, module));
  const {exports} = new WebAssembly.Instance(new WebAssembly.Module(binary));
  const take = (bytes) => {
    const address = exports.malloc(bytes) >>> 0;
    if (address === 0 || bytes >= 2 ** 32) throw new RangeError('out of memory');
    return address;
  };
  const bytesAt = (address, bytes) => new Uint8Array(exports.memory.buffer, address, bytes);
  let offset = 0;
  const arrays = job.arrays.map(({bytes, pastLine}) => {
    const room = bytes + 2 * (MARGIN + LINE), first = take(room);
    const address = Math.ceil((first + MARGIN) / LINE) * LINE + pastLine;
    bytesAt(first, room).fill(UNTOUCHED);
    bytesAt(address, bytes).set(contents.subarray(offset, offset += bytes));
    return {address, bytes};
  });
  const pointers = [...job.parameters.map((i) => arrays[i].address), take(job.workBytes)];
  const list = take(4 * pointers.length);
  new Uint32Array(exports.memory.buffer, list, pointers.length).set(pointers);
  return {
    run: (times) => exports[entry](list, times),
    results: () => Buffer.concat(arrays.map(({address, bytes}) => bytesAt(address, bytes))),
    keptMargins: () => arrays.every(({address, bytes}) => [address - MARGIN, address + bytes].every(
        (start) => bytesAt(start, MARGIN).every((byte) => byte === UNTOUCHED))),
  };
}

function call(entrant) {
  const status = entrant.run(1);
  fs.writeFileSync(arraysFile, entrant.results());
  return entrant.keptMargins() ? status : -1;
}

// The least time of each, in rounds that alternate. By then the engine has optimised them.
function race(entrants) {
  const now = () => Number(process.hrtime.bigint()) / 1e9;
  const timeOf = (entrant, times) => {
    const start = now();
    if (entrant.run(times) !== 0) throw new RangeError('out of memory');
    return now() - start;
  };
  const times = entrants.map(() => 1), best = entrants.map(() => Infinity);
  for (let round = 0, end = now() + job.seconds; round < job.rounds || now() < end; ++round) {
    entrants.forEach((entrant, i) => {
      const seconds = timeOf(entrant, times[i]);
      if (seconds < job.roundSeconds) times[i] *= 2;
      else best[i] = Math.min(best[i], seconds / times[i]);
    });
  }
  return best;
}

const entrants = job.entrants.map(load);
fs.writeFileSync(path.join(__dirname, 'result.json'),
                 JSON.stringify(job.rounds > 0 ? race(entrants) : call(entrants[0])));
