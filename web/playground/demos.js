/** What can be tried: each task, with the model and the sample that it opens on. */

/**
 * @typedef {object} Demo
 * @property {string} title
 * @property {"Pictures" | "Text" | "Sound"} group
 * @property {string} task
 * @property {string} [model] the default is the task's first
 * @property {boolean} [isOnlyModel] whether that model is the only one for this demo, and is in no other
 * @property {Record<string, string>} [presets] options that it opens with, as their controls hold them
 * @property {string} [sample] a photo or a sound
 * @property {Record<string, string>} [texts] its fields, and what they hold at first
 * @property {"blur" | "remove"} [background]
 * @property {"teach" | "search"} [index] what it does with an index of embeddings
 */

export const PHOTOS = {
  "astronaut.png": "An astronaut",
  "camera.png": "A photographer",
  "hand.png": "A hand",
  "chelsea.png": "A cat",
  "coffee.png": "A cup of coffee",
};

export const EXAMPLES = { "astronaut.png": "person", "chelsea.png": "animal", "coffee.png": "drink" };

const FAQ = `You can return anything within 30 days for a full refund.
Parcels usually arrive in two to four working days.
To reset your password, choose "Forgot it" on the sign-in page.
We take cards and bank transfers.
Our shop is open from nine to six, except on Sundays.`;

const PASSAGE =
  "The lighthouse on Gull Rock was built in 1874 from grey granite. Its lamp burned whale oil until 1902, and can be seen from 21 miles away.";

/** @type {(title: string, task: string, rest?: Partial<Demo>) => Demo} */
const picture = (title, task, rest) => ({ group: "Pictures", title, task, sample: "astronaut.png", ...rest });
/** @type {(title: string, task: string, texts: Demo["texts"], rest?: Partial<Demo>) => Demo} */
const text = (title, task, texts, rest) => ({ group: "Text", title, task, texts, ...rest });
/** @type {(title: string, task: string) => Demo} */
const sound = (title, task) => ({ group: "Sound", title, task, sample: "jfk.wav" });

/** @type {Record<string, Demo>} */
export const DEMOS = {
  faces: picture("Face detection", "OBJECT_DETECTION", { model: "BlazeFace", isOnlyModel: true }),
  objects: picture("Object detection", "OBJECT_DETECTION", {
    sample: "coffee.png",
    presets: { scoreThreshold: "0.5" },
  }),
  segmentation: picture("Segmentation", "IMAGE_SEGMENTATION", { model: "Selfie" }),
  blur: picture("Background blur", "IMAGE_SEGMENTATION", { model: "Selfie", background: "blur" }),
  "cut-out": picture("Cut-out", "IMAGE_SEGMENTATION", { model: "Selfie", background: "remove" }),
  face: picture("Face landmarks", "FACE_LANDMARKS"),
  hands: picture("Hand landmarks", "HAND_LANDMARKS", { sample: "hand.png" }),
  pose: picture("Pose landmarks", "POSE_LANDMARKS", { sample: "camera.png" }),
  classification: picture("Image classification", "IMAGE_CLASSIFICATION", {
    sample: "chelsea.png",
    presets: { maxResults: "5" },
  }),
  teach: picture("Teach a classifier", "IMAGE_EMBEDDING", { sample: "camera.png", index: "teach" }),
  "super-resolution": picture("Super-resolution", "SUPER_RESOLUTION", { sample: "chelsea.png" }),
  instances: picture("Instance segmentation", "INSTANCE_SEGMENTATION"),
  topics: text("Text classification", "NL_CLASSIFICATION", {
    classes: "delivery, billing, technical fault, praise",
    text: "My parcel was due on Monday and still has not come.",
  }),
  sentiment: text("Sentiment", "SENTIMENT_DETECTION", {
    text: "A wonderful, moving film with great acting. I loved it.",
  }),
  questions: text("Question answering", "QUESTION_AND_ANSWER", { question: "What did the lamp burn?", text: PASSAGE }),
  search: text("Search", "TEXT_EMBEDDING", { question: "Can I get my money back?", lines: FAQ }, { index: "search" }),
  entities: text("Entities", "ENTITY_RECOGNITION", {
    text: "Marie Curie was born in Warsaw, and taught at the University of Paris.",
  }),
  speech: sound("Speech recognition", "SPEECH_RECOGNITION"),
  sounds: sound("Sound classification", "AUDIO_CLASSIFICATION"),
};
