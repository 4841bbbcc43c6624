// It keeps only what the page itself names. tasklib keeps the rest, from its own scripts to the model.
const FILES = ["./", "ml/tasklib.js"];

addEventListener("install", (event) => event.waitUntil(caches.open("page").then((cache) => cache.addAll(FILES))));

addEventListener("fetch", (event) => {
  event.respondWith(fetch(event.request).catch(async () => (await caches.match(event.request)) ?? Response.error()));
});
