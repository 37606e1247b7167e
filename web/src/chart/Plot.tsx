import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import { labelText } from "../lib/series";
import { useSession } from "../lib/session";
import { Legend } from "./Legend";
import type { Line, Span } from "./lines";
import { type Cursor, cursorOf, dataOf, type Look, optionsOf } from "./options";

interface Props extends Omit<Look, "utc"> {
  lines: Line[];
  span: Span;
  onZoom?: (span: Span) => void;
}

/** Draws some lines on one axis, with their legend. */
export function Plot({ lines, span, onZoom, events, plain, colours }: Props) {
  const { utc, dark } = useSession();
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | null>(null);
  const [cursor, setCursor] = useState<Cursor | undefined>(undefined);
  const [hidden, setHidden] = useState<number[]>([]);
  const latest = useRef({ lines, onZoom });
  latest.current = { lines, onZoom };
  const names = JSON.stringify([lines.map(({ series }) => labelText(series)), colours]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new look makes a new plot, which other names or another theme need too
  const look: Look = useMemo(() => ({ utc, plain, events, colours }), [utc, plain, events, names, dark]);

  useLayoutEffect(() => {
    const element = box.current as HTMLDivElement;
    const options = optionsOf(() => latest.current.lines, look, element.clientWidth);
    if (latest.current.onZoom)
      options.cursor = { ...options.cursor, drag: { ...options.cursor?.drag, setScale: false }, bind: { dblclick: () => null } };
    const made = new uPlot(options, dataOf(latest.current.lines), element);
    made.hooks.setCursor = [() => setCursor(cursorOf(made))];
    made.hooks.setSelect = [
      ({ select, cursor }) => {
        if (select.width <= 0 || !latest.current.onZoom) return;
        if (cursor.event) latest.current.onZoom([made.posToVal(select.left, "x"), made.posToVal(select.left + select.width, "x")]);
        made.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
      },
    ];
    const resized = new ResizeObserver(() =>
      requestAnimationFrame(() => made.setSize({ width: element.clientWidth, height: made.height })),
    );
    resized.observe(element);
    plot.current = made;
    setHidden([]);
    setCursor(undefined);
    return () => {
      resized.disconnect();
      made.destroy();
    };
  }, [look]);

  const [min, max] = span;
  // biome-ignore lint/correctness/useExhaustiveDependencies: the plot of a new look needs its scale too
  useLayoutEffect(() => {
    plot.current?.batch(() => {
      plot.current?.setData(dataOf(lines), false);
      plot.current?.setScale("x", { min, max });
    });
  }, [lines, look, min, max]);

  const toggle = (index: number) => {
    const wasHidden = hidden.includes(index);
    plot.current?.setSeries(index + 1, { show: wasHidden });
    setHidden(wasHidden ? hidden.filter((other) => other !== index) : [...hidden, index]);
  };
  return (
    <>
      <div ref={box} class="plot" />
      <Legend lines={lines} look={look} cursor={cursor} hidden={hidden} onToggle={toggle} />
    </>
  );
}
