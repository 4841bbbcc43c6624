// vendoring/typings.py puts this into tasklib.d.ts, where the types that it names are declared.

type Limits = { maxResults?: number; scoreThreshold?: number } & Abortable;
type ForEach = string | (string | null)[];
type AnyOf = string | string[];

/** Embeddings of texts or pictures, which can be searched and which teach a classifier. */
export class Index<Input = string | Picture> {
  /** If `saved` is damaged or is another embedder's, every call rejects with the reason. */
  constructor(embedder: Model<[Input], any, EmbeddingResult>, saved?: Uint8Array | ArrayBuffer | Blob | null);
  /** Gives their positions. If one item fails, none is added. */
  add(
    items: Iterable<Input> | EmbeddingResult[],
    options?: { label?: ForEach; name?: ForEach } & Abortable & Reporting,
  ): Promise<number[]>;
  /** Gives how many went. The others keep their positions. */
  remove(which: number | Iterable<number> | { label?: AnyOf; name?: AnyOf }): Promise<number>;
  search(query: Input | EmbeddingResult, options?: Limits & { label?: AnyOf }): Promise<SearchResult>;
  classify(item: Input | EmbeddingResult, options?: Limits): Promise<ClassificationResult>;
  save(): Promise<Uint8Array<ArrayBuffer>>;
  count(): Promise<number>;
  labels(): Promise<string[]>;
  /** Free its vectors. The embedder stays open. */
  close(): void;
}
