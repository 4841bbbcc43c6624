/** An extension's background worker. It gives its own failure, and what an offscreen document finds. */

import { load } from "tasklib/tflite";

const { chrome } = globalThis;

async function tryBoth() {
  const failure = await load("object-detection", "BlazeFace").catch(String);
  const found = new Promise((resolve) => chrome.runtime.onMessage.addListener(resolve));
  await chrome.offscreen.createDocument({ url: "offscreen.html", reasons: ["WORKERS"], justification: "tasklib" });
  return { failure, found: await found };
}

chrome.runtime.onConnect.addListener(async (port) => port.postMessage(await tryBoth()));
