/** What can stand in the way of a result, in the page's own words, and the ways around it. */

import { CATALOG } from "./catalog.js";
import { DEMOS } from "./demos.js";
import { TITLES } from "./options.js";
import { state, update } from "./state.js";

/** @typedef {[label: string, onclick: () => unknown]} Offer */

/** @type {Offer} */
export const AGAIN = ["Try again", () => update(() => state.attempt++)];

export class Obstacle extends Error {
  /**
   * @param {string} message
   * @param {{offers?: Offer[], detail?: string, status?: string, about?: string}} [more] `about` makes it a question:
   *   it names the model, address or picture that must not be used without an answer.
   */
  constructor(
    message,
    { offers = [], detail = "", about = "", status = about ? "Waiting for you" : "No result" } = {},
  ) {
    super(message);
    this.offers = offers;
    this.detail = detail;
    this.about = about;
    this.status = status;
  }
}

/** @type {Record<string, string>} The options that are given in another way than by a control of their own. */
const OTHER_NAMES = {
  vocab: "its vocabulary file",
  model: "“Model”",
  runtime: "“Runtime”",
  backend: "“Backend”",
};

/** The names of the options that a message of the library's speaks of. @param {string} message */
export const optionsIn = (message) => [...message.matchAll(/`(\w+)`/g)].map(([, name]) => name);

/** The library speaks to a programmer, of options and calls. @param {string} message */
export function reworded(message) {
  const titleOf = (/** @type {string} */ task) =>
    Object.values(DEMOS).find((demo) => !demo.isOnlyModel && demo.task === task.toUpperCase().replaceAll("-", "_"))
      ?.title;
  return message
    .replace(/^the given files:/, "Your model:")
    .replace("Call again, and the model is loaded afresh.", "")
    .replace(/ Or try a `model` from another host.*/, "")
    .replace(/Pass the URL or path of .*/, "Drop those on this page too.")
    .replace(/Load it for ([^.]+)/, (_, tasks) => `Choose ${tasks.replace(/\w+(-\w+)+/g, titleOf)}`)
    .replace(/\b([Pp])ass (?=`)/g, (_, first) => (first === "P" ? "Give " : "give "))
    .replace(/` to (load|predict)( or to predict| or predict)?\b/g, "`")
    .replace(/`([\w.]+)`/g, (_, name) => spoken(name));
}

/** @param {string} name that the library has put in backticks */
function spoken(name) {
  if (Object.hasOwn(TITLES, name)) return `“${TITLES[name]}”`;
  if (Object.hasOwn(OTHER_NAMES, name)) return OTHER_NAMES[name];
  return Object.hasOwn(CATALOG.options, name) ? `${name} (only in code)` : name;
}
