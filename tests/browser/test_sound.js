/** A MediaStream that plays `clip` once `player` starts. */
async function playedMicrophone({ clip }) {
  const context = new AudioContext();
  const buffer = await context.decodeAudioData(await (await fetch(clip)).arrayBuffer());
  const [player, output] = [new AudioBufferSourceNode(context, { buffer }), context.createMediaStreamDestination()];
  player.connect(output);
  const microphone = output.stream;
  return { context, player, microphone };
}

export async function everyForm({ yamnet, clip, count }) {
  const model = await tasklib.load("audio-classification", yamnet);
  const blob = await (await fetch(clip)).blob();
  const bytes = await blob.arrayBuffer();
  const shorts = new Int16Array(bytes.slice(-2 * count));
  const buffer = new AudioBuffer({ length: count, sampleRate: 16000, numberOfChannels: 2 });
  for (const channel of [0, 1])
    buffer.copyToChannel(
      Float32Array.from(shorts, (it) => it / 32768),
      channel,
    );
  const forms = [clip, blob, bytes, buffer, { samples: buffer.getChannelData(0), sampleRate: 16000 }, [shorts, 16000]];
  const segments = [];
  for await (const result of model.stream([shorts.slice(0, 777), shorts.slice(777)], { sampleRate: 16000 })) {
    segments.push(...result.segments);
  }
  return [...(await model.predictBatch(forms)), await model.predict(shorts, { sampleRate: 16000 }), { segments }];
}

export async function unusableSounds({ yamnet }) {
  const model = await tasklib.load("audio-classification", yamnet);
  const inputs = ["/data/images/burger.jpg", "/absent.wav", new Float32Array(9), 5, new MediaStream(), "/long.flac"];
  const outcomes = await model.predictBatch(inputs, { onError: "return" });
  return outcomes.map((error) => error instanceof tasklib.InputError && error.message);
}

export async function transcribeRecording({ clip, formats }) {
  const { player, microphone } = await playedMicrophone({ clip });
  const model = await tasklib.load("speech-recognition");
  const recorder = new MediaRecorder(microphone, { mimeType: "audio/webm" });
  const recording = new Promise((resolve) => (recorder.ondataavailable = ({ data }) => resolve(data)));
  player.onended = () => recorder.stop();
  recorder.start();
  player.start();
  const results = await model.predictBatch([await recording, ...formats.map((suffix) => `/clip.${suffix}`)]);
  const stop = new AbortController();
  const aborted = await failure(model.predict(clip, { signal: stop.signal, onProgress: () => stop.abort() }));
  model.close();
  return [results, aborted];
}

export async function followMicrophone({ clip, yamnet }) {
  const { context, player, microphone } = await playedMicrophone({ clip });
  const [whisper, sounds] = [
    await tasklib.load("speech-recognition"),
    await tasklib.load("audio-classification", yamnet),
  ];
  const opened = [];
  const Original = AudioContext;
  window.AudioContext = class extends Original {
    constructor() {
      super();
      opened.push(this);
    }
  };
  const stop = new AbortController();
  const classes = [];
  const listening = (async () => {
    for await (const result of sounds.stream(microphone, { signal: stop.signal }))
      classes.push(result.classes[0].className);
  })();
  player.start(context.currentTime + 1);
  let text;
  for await (const { result } of whisper.watch(microphone)) {
    text = result.text;
    break;
  }
  stop.abort();
  await listening;
  await new Promise((resolve) => setTimeout(resolve, 300));
  window.AudioContext = Original;
  whisper.close();
  return { text, classes, states: opened.map(({ state }) => state), isTrackLive: microphone.active };
}
