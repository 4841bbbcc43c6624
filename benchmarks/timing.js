/** The timing loop. */

/**
 * Contenders take turns, in a new order each round, so that a change in the machine's load falls on all alike.
 * @param {Record<string, {call: () => unknown, calls?: number, expected?: string}>} contenders
 * `calls` is for how many inputs one call stands.
 * @param {number} rounds
 */
export async function inTurns(contenders, rounds, { warmUp = 4, turn = 5 } = {}) {
  /** @type {Record<string, number[]>} */
  const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = -warmUp; round < rounds; round++) {
    for (const [name, { call, calls = 1, expected }] of shuffled(Object.entries(contenders))) {
      // An idle thread pool spins for a while, and must not do so in the next one's time.
      await new Promise((resolve) => setTimeout(resolve, 50));
      for (let done = 0; done < turn; done += calls) {
        const start = performance.now();
        const answer = await call();
        if (round >= 0) times[name].push((performance.now() - start) / calls);
        if (expected && answer !== expected) throw new Error(`${name} answered ${answer}, not ${expected}.`);
      }
    }
  }
  return times;
}

/** @type {<T>(items: T[]) => T[]} */
function shuffled(items) {
  const drawn = items.map((item) => ({ item, lot: Math.random() }));
  return drawn.sort((a, b) => a.lot - b.lot).map(({ item }) => item);
}

/** @param {string} src */
export async function decoded(src) {
  const image = Object.assign(new Image(), { src });
  await image.decode();
  return image;
}

/** @type {(url: string) => Promise<any>} The type checker cannot follow an address on the site. */
export const library = (url) => import(url);
