/** Imports the module at the given address, and prints why it cannot load a model. */

const library = await import(process.argv[2]);
await library.load("object-detection", "a.tflite").catch((error) => console.log(String(error)));
