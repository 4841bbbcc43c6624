// The types that no task, option or result changes. vendoring/typings.py adds the rest, to make tasklib.d.ts.

export type Picture =
  | HTMLImageElement
  | HTMLVideoElement
  | HTMLCanvasElement
  | OffscreenCanvas
  | ImageData
  | ImageBitmap
  | VideoFrame
  | FileSource;

/** A bare array of samples needs the option `sampleRate`. */
export type Sound = FileSource | AudioBuffer | Samples | { samples: Samples; sampleRate: number } | [Samples, number];
type Samples = Float32Array | Float64Array | Int16Array | Int32Array | number[];

/** A file by its URL, or its content. */
export type FileSource = string | URL | Blob | ArrayBuffer | Uint8Array;

export interface Progress {
  file: string;
  loaded: number;
  /** null while the server has not said. */
  total: number | null;
}

export interface TensorSpec {
  name: string;
  /** As the KServe and Triton protocol spells it: FP32, INT64, BYTES and so on. */
  datatype: string;
  /** -1 is any size, and null any number of dimensions. */
  shape: number[] | null;
  quantization: { scale: number; zeroPoint: number } | null;
}

export interface Signature {
  inputs: TensorSpec[];
  outputs: TensorSpec[];
}

export type Canvas = HTMLCanvasElement | OffscreenCanvas;

export interface Abortable {
  signal?: AbortSignal;
}

export interface Reporting {
  onProgress?: (progress: Progress) => void;
}

/** With "return", the place of an input that is not usable holds its error. */
export type OnError = "raise" | "return";

type Outcome<Result, Handling> = Handling extends "return" ? Result | InputError : Result;

export interface Model<Inputs extends unknown[], Options, Result> {
  readonly backend: string;
  readonly signature: Signature;
  /** True once all that it needs is stored for use offline, and false if that cannot be. */
  readonly cached: Promise<boolean>;
  readonly labels: string[];
  predict(...inputs: [...Inputs, options?: Options & Abortable]): Promise<Result>;
  predictBatch<Handling extends OnError = "raise">(
    inputs: Iterable<Item<Inputs>>,
    options?: Options & Abortable & Reporting & { onError?: Handling },
  ): Promise<Outcome<Result, Handling>[]>;
  stream<Handling extends OnError = "raise">(
    inputs: Iterable<Item<Inputs>> | AsyncIterable<Item<Inputs>> | HTMLVideoElement | MediaStream | Whole<Inputs>,
    options?: Options & Abortable & { onError?: Handling },
  ): AsyncGenerator<Outcome<Result, Handling>>;
  /** As `stream`, but each result comes with the very image that it was found in. */
  watch(source: HTMLVideoElement | MediaStream, options?: Options & Abortable): AsyncGenerator<Frame<Result>>;
  watch<Given extends Item<Inputs>>(
    inputs: Iterable<Given> | AsyncIterable<Given>,
    options?: Options & Abortable,
  ): AsyncGenerator<{ result: Result; picture: Given; time: null }>;
  /** Free the model. `cleanUp` is the same. */
  close(): void;
  cleanUp(): void;
}

export interface Frame<Result> {
  result: Result;
  /** It is closed when the loop goes on to the next frame. A sound's frames have none. */
  picture: ImageBitmap;
  /** In seconds. */
  time: number;
}

/** The x, y and z of one of an object's points. */
export function point(
  result: { pointNames?: string[] },
  object: { points?: [number, number, number][] },
  name: string,
): [x: number, y: number, z: number];

/** A stream also takes a sound in one piece. */
type Whole<Inputs> = Inputs extends [infer Only] ? (AudioBuffer extends Only ? Only : never) : never;

type Item<Inputs extends unknown[]> = Inputs extends [infer Only] ? Only : Inputs;

export interface Entry<Options = any, Loaded = Model<any, any, any>> {
  /** Such as "ImageClassification.MobileNet.TFLite". */
  readonly name: string;
  readonly description: string;
  readonly task: string;
  readonly runtime: string;
  /** What `backend` may name. A browser need not have them all. */
  readonly backends: string[];
  /** The same facts, as `@tensorflow-models/tasks` lays them out. */
  readonly metadata: { name: string; description: string; runtime: string; version: string; supportedTasks: string[] };
  load(options?: Options & Abortable): Promise<Loaded>;
}

export class TasklibError extends Error {}
export class DownloadError extends TasklibError {}
export class ModelError extends TasklibError {}
export class InputError extends TasklibError {}
export class BackendError extends TasklibError {}

export const version: string;

export function listModels(filter?: { task?: string; runtime?: string }): Entry[];

export function dependencyPackages(runtime: string, backend?: string, version?: string): string[][];

/** Holds for models that are loaded afterwards. */
export function configure(options: {
  context?: "worker" | "page";
  cdn?: string | URL | null;
  cacheLimit?: number | null;
}): void;

/** Start Python, and a runtime if one is named, before the first model is needed. */
export function preload(
  options?: {
    task?: string;
    runtime?: string;
    backend?: string;
    onProgress?: (progress: Progress) => void;
  } & Abortable,
): Promise<void>;

export function listCache(): Promise<{ url: string; size: number }[]>;

/** Remove one file, or all. */
export function clearCache(url?: string): Promise<void>;

export interface Tensor {
  shape: number[];
  /** A typed array of the tensor's own type, or strings. BOOL is a Uint8Array, and FP16 a Uint16Array of its bits. */
  data: ArrayBufferView | string[];
}

export interface Session {
  readonly backend: string;
  readonly signature: Signature;
  /** True once all that it needs is stored for use offline, and false if that cannot be. */
  readonly cached: Promise<boolean>;
  run(inputs: Record<string, Tensor>, options?: Abortable): Promise<Record<string, Tensor>>;
  close(): void;
}

// What `@tensorflow-models/tasks` has under other names.

export function getAllModelLoaders(): Entry[];
export function getModelLoadersByRuntime(runtimes: string[]): Entry[];

export interface OldPredictOptions {
  topK?: number;
  maxNumBoxes?: number;
  minScore?: number;
  /** A segmentation is also drawn here. */
  canvas?: Canvas;
}

export interface OldLoadOptions {
  modelUrl?: string;
  fromTFHub?: boolean;
  inputRange?: [least: number, most: number];
  outputType?: 0 | 1;
}
