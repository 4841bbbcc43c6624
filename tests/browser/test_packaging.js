export async function openNotebook() {
  const failed = () => /Error/.test(document.body.innerText);
  while (!document.querySelector(".jp-RenderedImage img") && !failed())
    await new Promise((resolve) => setTimeout(resolve, 200));
  return [document.body.innerText, document.querySelector(".jp-RenderedHTML table")?.innerText];
}
