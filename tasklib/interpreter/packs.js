/** Reading the packs that tasklib/interpreter/packs.py writes. */

/** @typedef {Record<string, Uint8Array<ArrayBuffer>>} Files */

const NEWLINE = 10;
const PACKAGES = "site-packages/";

/**
 * @param {Uint8Array<ArrayBuffer>} pack once it is no longer gzipped
 * @returns {Files}
 */
export function filesIn(pack) {
  let offset = pack.indexOf(NEWLINE) + 1;
  const sizes = JSON.parse(new TextDecoder().decode(pack.subarray(0, offset)));
  /** @type {Files} */
  const files = {};
  for (const [name, size] of Object.entries(sizes)) {
    files[name] = pack.subarray(offset, offset + size);
    offset += size;
  }
  return files;
}

/**
 * Put a pack's packages where Python finds them.
 * @type {(pyodide: any, files: Files) => void}
 */
export function install({ FS, _api: { sitePackages } }, files) {
  for (const [name, bytes] of Object.entries(files)) {
    if (!name.startsWith(PACKAGES)) continue;
    const path = `${sitePackages}/${name.slice(PACKAGES.length)}`;
    FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    FS.writeFile(path, bytes);
  }
}
