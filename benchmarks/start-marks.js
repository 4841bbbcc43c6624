// start.py appends this to python.mjs, since a worker's marks cannot be seen from the page.

new PerformanceObserver((list) => {
  const marks = list.getEntries().map(({ name, startTime }) => [name, performance.timeOrigin + startTime]);
  new BroadcastChannel("marks").postMessage(marks);
}).observe({ type: "mark", buffered: true });
