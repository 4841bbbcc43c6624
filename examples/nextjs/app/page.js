"use client";

import { useEffect, useState } from "react";
import { load } from "tasklib/tflite"; // The server imports this too, which does no harm.

let loading;

export default function Page() {
  const [status, setStatus] = useState("Loading.");

  useEffect(() => {
    loading ??= load("object-detection", "BlazeFace");
    loading.then(() => setStatus("Choose a photo."));
  }, []);

  async function countFaces({ target }) {
    const { objects } = await (await loading).predict(target.files[0]);
    setStatus(`Faces: ${objects.length}`);
  }

  return (
    <>
      <input type="file" accept="image/*" aria-label="A photo" onChange={countFaces} />
      <p>{status}</p>
    </>
  );
}
