/** The package's JavaScript modules that Python imports, by path. Bundled here, they need no import of their own. */

import * as cache from "../../tasklib/host/browser/cache.js";
import * as events from "../../tasklib/host/browser/events.js";
import * as features from "../../tasklib/host/browser/features.js";
import * as network from "../../tasklib/host/browser/network.js";
import * as pictureFiles from "../../tasklib/host/browser/picture-files.js";
import * as scripts from "../../tasklib/host/browser/scripts.js";
import * as videoFrame from "../../tasklib/host/browser/video-frame.js";
import * as warping from "../../tasklib/host/browser/warping.js";
import * as starting from "../../tasklib/runtimes/browser/starting.js";
import * as mediapipe from "../../tasklib/runtimes/mediapipe/driver.js";
import * as onnx from "../../tasklib/runtimes/onnx/driver.js";
import * as tfjs from "../../tasklib/runtimes/tfjs/driver.js";
import * as tflite from "../../tasklib/runtimes/tflite/driver.js";

/** @type {Record<string, any>} */
export const glue = {
  "host/browser/cache.js": cache,
  "host/browser/events.js": events,
  "host/browser/features.js": features,
  "host/browser/network.js": network,
  "host/browser/scripts.js": scripts,
  "host/browser/picture-files.js": pictureFiles,
  "host/browser/video-frame.js": videoFrame,
  "host/browser/warping.js": warping,
  "runtimes/browser/starting.js": starting,
  "runtimes/mediapipe/driver.js": mediapipe,
  "runtimes/onnx/driver.js": onnx,
  "runtimes/tfjs/driver.js": tfjs,
  "runtimes/tflite/driver.js": tflite,
};
