import type uPlot from "uplot";
import { excerpt } from "../lib/format";
import { colourValue, eventColours } from "./colours";
import { isJoined, type Line } from "./lines";

/** Returns each run of one value, from its first point to the next that differs, or to a gap. */
function bandsOf(line: Line): { from: number; to: number; value: string }[] {
  const { points } = line.series;
  const bands: ReturnType<typeof bandsOf> = [];
  line.xs.forEach((x, i) => {
    const value = String(points[i]?.value);
    const open = isJoined(line, i - 1) ? bands.at(-1) : undefined;
    if (open) open.to = x;
    if (open?.value !== value) bands.push({ from: x, to: x, value });
  });
  return bands;
}

/** Draws the events of each series as bands in a lane. */
export function drawLanes(plot: uPlot, lines: Line[]): void {
  const { ctx, bbox } = plot;
  const ratio = devicePixelRatio;
  const ink = colourValue("--text");
  const colourOf = new Map([...eventColours(lines.map(({ series }) => series))].map(([value, name]) => [value, colourValue(name)]));
  const laneHeight = bbox.height / lines.length;
  ctx.save();
  Object.assign(ctx, { font: `${12 * ratio}px system-ui, sans-serif`, textAlign: "left", textBaseline: "middle", fillStyle: ink });
  for (let lane = 0; lane < lines.length && lines.length > 1; lane++) {
    ctx.fillText(String(lane + 1), bbox.left - 22 * ratio, bbox.top + (lane + 0.5) * laneHeight);
  }
  ctx.beginPath();
  ctx.rect(bbox.left - ratio, bbox.top, bbox.width + 3 * ratio, bbox.height);
  ctx.clip();
  lines.forEach((line, lane) => {
    const [top, height] = [bbox.top + (lane + 0.12) * laneHeight, 0.76 * laneHeight];
    for (const { from, to, value } of bandsOf(line)) {
      const [left, right] = [plot.valToPos(from, "x", true), plot.valToPos(to, "x", true)];
      Object.assign(ctx, { fillStyle: colourOf.get(value), globalAlpha: 0.3 });
      ctx.fillRect(left, top, right - left, height);
      ctx.globalAlpha = 1;
      ctx.fillRect(left, top, 1.5 * ratio, height);
      const text = excerpt(value, 60);
      const textLeft = Math.max(left, bbox.left) + 5 * ratio;
      if (right - textLeft > 20 * ratio && ctx.measureText(text).width < right - textLeft) {
        ctx.fillStyle = ink;
        ctx.fillText(text, textLeft, top + height / 2);
      }
    }
  });
  ctx.restore();
}
