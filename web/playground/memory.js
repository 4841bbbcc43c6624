/** What the visitor has made, kept in the browser. Each thing has a record of its own, so two tabs lose nothing. */

const FORMAT_VERSION = 1;
const STORE = "things";

/** @typedef {"example" | "removed sample" | "code" | "dictation"} Kind */

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
const outcome = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function open() {
  const request = indexedDB.open("tasklib-playground", FORMAT_VERSION);
  request.onupgradeneeded = () => request.result.createObjectStore(STORE, { keyPath: ["kind", "id"] });
  const database = await outcome(request);
  database.onversionchange = () => database.close();
  return { database, records: await outcome(database.transaction(STORE).objectStore(STORE).getAll()) };
}

const opened = await open().catch(() => undefined);

/** @type {(kind: Kind) => Record<string, any>} What was there when the page opened, in the order of the ids. */
export function recall(kind) {
  const records = opened?.records.filter((record) => record.kind === kind) ?? [];
  return Object.fromEntries(records.map(({ id, value }) => [id, value]));
}

/** @type {(kind: Kind, id: string, value: unknown) => Promise<void>} With no value, the thing is forgotten. */
export async function store(kind, id, value) {
  if (!opened) throw new Error("This browser has no storage for this page.");
  const transaction = opened.database.transaction(STORE, "readwrite");
  if (value === undefined) transaction.objectStore(STORE).delete([kind, id]);
  else transaction.objectStore(STORE).put({ kind, id, value });
  transaction.commit();
  await new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
}

let count = 0;

/** Later ids sort after earlier ones. */
export const newId = () => `${Date.now().toString(36)}-${(count++).toString(36).padStart(3, "0")}`;
