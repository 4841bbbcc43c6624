/** The library's own recorder. `tasklib vendor` bundles this file, since a site has none of the library's sources. */

export { Microphone } from "../../tasklib/host/browser/microphone.js";
