/** Tells whether two things are the same. Files and recordings count by identity, as two may have one name. */

/** @type {WeakMap<object, number>} */
const numbers = new WeakMap();
let count = 0;

/** @param {unknown} value */
export const keyOf = (value) =>
  JSON.stringify(value, (_, item) => {
    if (!(item instanceof Object) || [Object, Array].includes(item.constructor)) return item;
    if (!numbers.has(item)) numbers.set(item, count++);
    return numbers.get(item);
  });
