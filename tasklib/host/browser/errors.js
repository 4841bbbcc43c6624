/** The error kinds of errors.py, for JavaScript. The two sides know each other's by `name`. */

export class TasklibError extends Error {
  name = "TasklibError";
}

export class DownloadError extends TasklibError {
  name = "DownloadError";
  /** @type {number | undefined} The server's answer, or 0 when none came. */
  status;
}

export class ModelError extends TasklibError {
  name = "ModelError";
}

export class InputError extends TasklibError {
  name = "InputError";
}

export class BackendError extends TasklibError {
  name = "BackendError";
}

/** By name. A bundler would build the same from `import *`, in more bytes. */
export const errors = { TasklibError, DownloadError, ModelError, InputError, BackendError };
