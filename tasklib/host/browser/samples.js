/** Mixing channels into one. */

/** @typedef {Float32Array<ArrayBuffer>} Samples */

const CANCELLED = 0.25;
const MIXED_AT_ONCE = 160_000;

/** Average the channels, ten seconds or so at a time. @param {Samples[]} channels */
export function mixed(channels) {
  const mono = new Float32Array(channels[0].length);
  for (let start = 0; start < mono.length; start += MIXED_AT_ONCE) {
    const blocks = channels.map((samples) => samples.subarray(start, start + MIXED_AT_ONCE));
    for (const [channel, sign] of signsOf(blocks).entries()) {
      const [block, weight] = [blocks[channel], sign / blocks.length];
      for (let at = 0; at < block.length; at++) mono[start + at] += block[at] * weight;
    }
  }
  return mono;
}

/** Gives -1 for the channels that would cancel the others, as channels.py does. @param {Samples[]} blocks */
function signsOf(blocks) {
  const products = blocks.map((one) => blocks.map((other) => (blocks.length > 1 ? dot(one, other) : 0)));
  const energies = products.map((row, channel) => row[channel]);
  const sum = (/** @type {number[]} */ numbers) => numbers.reduce((total, it) => total + it);
  if (sum(products.flat()) >= CANCELLED * sum(energies)) return blocks.map(() => 1);
  const withLoudest = products[energies.indexOf(Math.max(...energies))] ?? energies;
  return withLoudest.map((product) => (product < 0 === withLoudest[0] < 0 ? 1 : -1));
}

/** @type {(one: Samples, other: Samples) => number} */
function dot(one, other) {
  let total = 0;
  for (let at = 0; at < one.length; at++) total += one[at] * other[at];
  return total;
}
