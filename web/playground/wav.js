/** Writes mono 16-bit samples as a WAV file. */

/** @type {(chunks: Int16Array<ArrayBuffer>[], rate: number, name: string) => File} */
export function wavOf(chunks, rate, name) {
  const bytes = chunks.reduce((sum, chunk) => sum + chunk.byteLength, 0);
  const [pcm, channels, bytesPerSample] = [1, 1, 2];
  const format = [
    Uint16Array.of(pcm, channels),
    Uint32Array.of(rate, rate * bytesPerSample),
    Uint16Array.of(bytesPerSample, 8 * bytesPerSample),
  ];
  const header = ["RIFF", Uint32Array.of(36 + bytes), "WAVEfmt ", Uint32Array.of(16), ...format];
  return new File([...header, "data", Uint32Array.of(bytes), ...chunks], name, { type: "audio/wav" });
}
