/** The playground: whenever the state changes, the link, the forms, the code and the result are made from it anew. */

import { watchCheckpoints } from "./checkpoints.js";
import { currentChoice } from "./choice.js";
import { showCode, watchCode } from "./code.js";
import { showDictation, watchDictation } from "./dictation.js";
import { byId, steadily } from "./dom.js";
import { watchFiles } from "./files.js";
import { showInputs, watchInputs } from "./inputs.js";
import { watchLink, writeLink } from "./links.js";
import { run, watchRunning } from "./running.js";
import { showSettings, watchSettings } from "./settings.js";
import { state, update, watchState } from "./state.js";
import { showTasks, watchTasks } from "./tasks.js";
import { showTeaching, watchTeaching } from "./teaching.js";

function showNotices() {
  const text = state.notices.join(" ");
  if (byId("notice").textContent !== text) byId("notice").textContent = text;
  byId("toast").hidden = !text;
}

for (const form of document.forms) form.addEventListener("submit", (event) => event.preventDefault());
byId("dismiss").onclick = () => update(() => (state.notices = []));
watchTasks();
watchInputs();
watchFiles();
watchSettings();
watchCheckpoints();
watchTeaching();
watchDictation();
watchRunning();
watchCode();
watchState((isTyping) => {
  const choice = currentChoice();
  writeLink();
  steadily(() => {
    for (const show of [showTasks, showInputs, showSettings, showTeaching, showDictation, showCode, showNotices]) {
      show(choice);
    }
  });
  run(choice, isTyping);
});
watchLink();
