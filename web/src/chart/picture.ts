import { colourValue } from "./colours";

const margin = 12;

/** Writes each piece of text where the page has it. */
function drawTexts(ctx: CanvasRenderingContext2D, root: HTMLElement): void {
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  ctx.textBaseline = "middle";
  while (texts.nextNode()) {
    const { fontWeight, fontSize, fontFamily, color } = getComputedStyle(texts.currentNode.parentElement as HTMLElement);
    range.selectNodeContents(texts.currentNode);
    const [box] = range.getClientRects();
    Object.assign(ctx, { font: `${fontWeight} ${fontSize} ${fontFamily}`, fillStyle: color });
    if (box) ctx.fillText(texts.currentNode.textContent ?? "", box.x, box.y + box.height / 2);
  }
}

/** Returns a PNG of the charts within an element, with their titles and legends. */
export function pictureOf(root: HTMLElement): Promise<Blob> {
  const { x, y, width, height } = root.getBoundingClientRect();
  const canvas = new OffscreenCanvas((width + 2 * margin) * devicePixelRatio, (height + 2 * margin) * devicePixelRatio);
  const ctx = canvas.getContext("2d") as unknown as CanvasRenderingContext2D;
  ctx.fillStyle = colourValue("--card");
  ctx.fillRect(0, 0, canvas.width, canvas.height);
  ctx.scale(devicePixelRatio, devicePixelRatio);
  ctx.translate(margin - x, margin - y);
  for (const part of root.querySelectorAll("canvas, .swatch")) {
    const box = part.getBoundingClientRect();
    ctx.fillStyle = getComputedStyle(part).backgroundColor;
    if (part instanceof HTMLCanvasElement) ctx.drawImage(part, box.x, box.y, box.width, box.height);
    else ctx.fillRect(box.x, box.y, box.width, box.height);
  }
  drawTexts(ctx, root);
  return canvas.convertToBlob();
}
