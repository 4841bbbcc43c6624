/** Joining arrays, and noticing that bytes have changed. */

/**
 * @template {Uint8Array<ArrayBuffer> | Float32Array<ArrayBuffer>} [T=Uint8Array<ArrayBuffer>]
 * @param {T[]} pieces
 * @param {Uint8ArrayConstructor | Float32ArrayConstructor} [Type] theirs
 * @returns {T} an array that is the whole of its buffer. One piece that is so is not copied.
 */
export function concatenate(pieces, Type = Uint8Array) {
  if (pieces.length === 1 && pieces[0].byteLength === pieces[0].buffer.byteLength) return pieces[0];
  const whole = /** @type {T} */ (new Type(pieces.reduce((length, piece) => length + piece.length, 0)));
  let offset = 0;
  for (const piece of pieces) {
    whole.set(piece, offset);
    offset += piece.length;
  }
  return whole;
}

/**
 * Fletcher's checksum over 32-bit words. It shows that a file was damaged, in a fraction of a hash's time.
 * It does not show that one was forged, but whoever can write to the cache can rewrite its hashes too.
 * @param {Uint8Array<ArrayBuffer>} bytes the whole of a buffer
 */
export function checksum(bytes) {
  const words = new Int32Array(bytes.buffer, 0, bytes.length >>> 2);
  let sum = 0;
  let sumOfSums = 0;
  for (let index = 0; index < words.length; index++) {
    sum = (sum + words[index]) | 0;
    sumOfSums = (sumOfSums + sum) | 0;
  }
  return [bytes.length, sum, sumOfSums, ...bytes.subarray(4 * words.length)].join(" ");
}
