/** A test adds this to an app, in order to use more of tasklib than the app does. */

import * as library from "tasklib/tflite";

globalThis.tasklib = library;
