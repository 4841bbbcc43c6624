import { createElement, StrictMode, useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { useModel } from "./hook.js";

function Faces() {
  const { model } = useModel("object-detection", "BlazeFace");
  const [count, setCount] = useState();
  useEffect(
    () => void model?.predict("/dist/samples/astronaut.png").then(({ objects }) => setCount(objects.length)),
    [model],
  );
  window.model = model;
  return `Faces: ${count}`;
}
window.root = createRoot(document.body.appendChild(document.createElement("div")));
window.root.render(createElement(StrictMode, null, createElement(Faces)));
