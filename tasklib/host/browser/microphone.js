/** Recording a microphone as mono samples. */

import { concatenate } from "./bytes.js";
import { BackendError, InputError } from "./errors.js";
import { mixed } from "./samples.js";

/** @import {Samples} from "./samples.js" */

const PATIENCE_MS = 3000;
const READ_EVERY_MS = 100;

// This module is its own worklet, so recording needs no further script.
const { registerProcessor, AudioWorkletProcessor } = /** @type {any} */ (globalThis);
registerProcessor?.(
  "tasklib",
  class extends AudioWorkletProcessor {
    /** @param {Samples[][]} inputs */
    process([channels]) {
      if (channels.length) this.port.postMessage(channels.map((samples) => samples.slice()));
      return true;
    }
  },
);

/** Records a MediaStream. Its tracks are the caller's, and are left running. */
export class Microphone {
  #stream;
  #context;
  #started;
  /** @type {Samples[][]} What has come since the last `read`, so that a busy reader loses nothing. */
  #blocks = [];

  /** @param {MediaStream} stream */
  constructor(stream) {
    if (!stream.getAudioTracks().length) throw new InputError("The MediaStream has no audio track.");
    this.#stream = stream;
    this.#context = new AudioContext();
    this.sampleRate = this.#context.sampleRate;
    this.#started = this.#start();
    this.#started.catch(() => {}); // `read` reports it.
  }

  async #start() {
    await this.#context.audioWorklet.addModule(import.meta.url);
    const settings = { numberOfOutputs: 0, channelCount: 2, channelCountMode: /** @type {const} */ ("explicit") };
    const recorder = new AudioWorkletNode(this.#context, "tasklib", settings);
    recorder.port.onmessage = ({ data }) => this.#isOn && this.#blocks.push(data);
    // The nodes are kept, since a browser may collect those that nothing refers to.
    this.nodes = [this.#context.createMediaStreamSource(this.#stream), recorder];
    this.nodes[0].connect(recorder);
    await Promise.race([this.#context.resume(), pause(PATIENCE_MS)]);
    if (this.#context.state === "suspended") {
      throw new BackendError("The browser lets a page listen only after a click or a key press. Start from one.");
    }
  }

  get #isOn() {
    return this.#context.state !== "closed" && this.#stream.getAudioTracks().some((it) => it.readyState === "live");
  }

  /** Gives the samples since the last call, and nothing once the tracks have ended. */
  async read() {
    await this.#started;
    while (!this.#blocks.length && this.#isOn) await pause(READ_EVERY_MS);
    if (!this.#blocks.length) return undefined;
    const blocks = this.#blocks.splice(0);
    const channels = [0, 1].map((channel) => blocks.map((block) => block[channel]));
    return mixed(channels.map((pieces) => concatenate(pieces, Float32Array)));
  }

  close() {
    if (this.#context.state !== "closed") this.#context.close().catch(() => {});
  }
}

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
