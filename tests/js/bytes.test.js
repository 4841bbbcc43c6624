import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { checksum, concatenate } from "../../tasklib/host/browser/bytes.js";
import { gunzip } from "../../tasklib/interpreter/gunzip.js";

const sample = (length) => Uint8Array.from({ length }, (_, index) => (index * index) % 251);

test("a checksum notices any changed bit, two swapped words and a lost end", () => {
  const bytes = sample(43);
  const variants = [bytes.slice(0, 40), concatenate([bytes.slice(4, 8), bytes.slice(0, 4), bytes.slice(8)])];
  for (let bit = 0; bit < 8 * bytes.length; bit++)
    variants.push(bytes.with(bit >> 3, bytes[bit >> 3] ^ (1 << (bit & 7))));
  assert.equal(variants.map(checksum).includes(checksum(bytes)), false);
});

test("what is joined is the whole of its buffer", () => {
  const part = sample(10).subarray(2, 5);
  assert.deepEqual(new Uint8Array(concatenate([part]).buffer), Uint8Array.of(4, 9, 16));
});

test("gunzip undoes zlib's gzip, and refuses what is cut off", async () => {
  const gzipped = new Uint8Array(gzipSync(sample(300_000)));
  assert.deepEqual(await gunzip(gzipped), sample(300_000));
  await assert.rejects(gunzip(concatenate([gzipped.slice(0, 100), gzipped.slice(-4)])));
});
