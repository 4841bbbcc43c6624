import assert from "node:assert/strict";
import { test } from "node:test";
import { patch } from "../../tasklib/host/browser/adapting.js";

test("a patch replaces a string literally, or every match of a global pattern", () => {
  assert.equal(patch("a.js", "f(); f(1);", "f(1)", "g(2)"), "f(); g(2);");
  assert.equal(patch("a.js", "f(); f(1);", /f(\()/g, "g$1"), "g(); g(1);");
});

test("a patch that misses names the file and the pattern", () => {
  assert.throws(() => patch("a.js", "fx", "f.", "g"), { name: "BackendError", message: /^a\.js .* lacks f\.\./ });
  assert.throws(() => patch("a.js", "f()", /^import/m, ""), { name: "BackendError", message: /lacks \/\^import\/m/ });
});

test("a global pattern can be used again", () => {
  const pattern = /f/g;
  assert.deepEqual([patch("a.js", "..f", pattern, "g"), patch("b.js", "f", pattern, "g")], ["..g", "g"]);
});
