import { useMemo } from "preact/hooks";
import { count } from "../lib/format";
import { fullName, hasPositions, type Series } from "../lib/series";
import { coloursOf } from "./colours";
import { Key } from "./Key";
import { gapsOf, lineOf, type Span, xOf } from "./lines";

const [width, height, margin] = [900, 520, 36];
const metresPerDegree = 111_195;

type Place = [lon: number, lat: number];

/** Returns the places of each series, with longitudes that run on past ±180° instead of jumping. */
function placesOf(all: Series[]): Place[][] {
  let before: number | undefined;
  return all.map(({ points }) =>
    points.flatMap(({ lat, lon }): Place[] => {
      if (lat === undefined || lon === undefined) return [];
      before = lon - 360 * Math.round((lon - (before ?? lon)) / 360);
      return [[before, lat]];
    }),
  );
}

/** Fits the places into the picture, with a metre as long east as north. */
function project(tracks: Place[][]) {
  const extent = (axis: 0 | 1) =>
    tracks.flat().reduce(([low, high], place) => [Math.min(low, place[axis]), Math.max(high, place[axis])], [Infinity, -Infinity]);
  const [[west, east], [south, north]] = [extent(0), extent(1)];
  const [lon, lat] = [(west + east) / 2, (south + north) / 2];
  const squeeze = Math.max(Math.cos((lat * Math.PI) / 180), 0.01);
  const scale = Math.min((width - 2 * margin) / ((east - west) * squeeze), (height - 2 * margin) / (north - south), 2e5);
  const paths = tracks.map((places) =>
    places.map(([x, y]): Place => [width / 2 + (x - lon) * squeeze * scale, height / 2 - (y - lat) * scale]),
  );
  const most = (200 / scale) * metresPerDegree;
  const metres = [5, 2, 1].map((digit) => digit * 10 ** Math.floor(Math.log10(most))).find((length) => length <= most) as number;
  return { paths, lat, lon: lon - 360 * Math.round(lon / 360), metres, bar: (metres / metresPerDegree) * scale };
}

/** Returns a path's moves: those between positions that follow one another, and the leaps across times without any. */
function movesOf(path: Place[], { points }: Series, gaps: Span[]): { followed: string; leapt: string } {
  const times = points.filter(({ lat }) => lat !== undefined).map((point) => xOf(point, false));
  const spelt = path.map((place) => place.map((n) => n.toFixed(1)).join(" "));
  const moves = { followed: `M${spelt[0]}`, leapt: "" };
  for (let i = 1; i < path.length; i++) {
    const isLeap = gaps.some(([from, to]) => from < (times[i] as number) && to > (times[i - 1] as number));
    moves.followed += `${isLeap ? "M" : "L"}${spelt[i]}`;
    if (isLeap) moves.leapt += `M${spelt[i - 1]}L${spelt[i]}`;
  }
  return moves;
}

function lengthText(metres: number): string {
  return metres >= 1000 ? `${count(Math.ceil(metres / 1000))} km` : `${metres} m`;
}

interface Props {
  series: Series[];
  /** The same series as they are charted, if that is with other points. They give the colours, and the gaps. */
  charted?: Series[];
}

/** Draws positions without a map beneath, whose tiles would tell another host where the devices are. */
export function Track({ series, charted = series }: Props) {
  const placed = useMemo(() => series.filter(hasPositions), [series]);
  const { paths, lat, lon, metres, bar } = useMemo(() => project(placesOf(placed)), [placed]);
  const tracks = useMemo(() => {
    const colourOf = coloursOf(charted);
    return placed.map((one, i) => {
      const timed = charted.find((other) => fullName(other) === fullName(one)) ?? one;
      const path = paths[i] as Place[];
      return { name: fullName(one), colour: colourOf(one), path, ...movesOf(path, one, gapsOf(lineOf(timed, false, false))) };
    });
  }, [placed, paths, charted]);
  const tolerance = Math.max(...placed.map(({ attributes }) => Number(attributes[".tolerance"] ?? 0)));
  if (placed.length === 0) return <p class="card empty">These series have no positions in this range.</p>;
  return (
    <figure class="card panel">
      <figcaption>
        <b>Track</b>{" "}
        <span class="muted">
          around {lat.toFixed(4)}, {lon.toFixed(4)} · north is up · a ring is the start, a dot the latest
          {tracks.some(({ leapt }) => leapt) && " · dashes are times without points"}
          {tolerance > 0 && ` · simplified, to within ${lengthText(tolerance)}`}
        </span>
      </figcaption>
      <svg class="track" viewBox={`0 0 ${width} ${height}`} role="img" aria-label="The tracks">
        {tracks.map(({ path, colour, followed, leapt }, i) => (
          <g key={i} style={{ color: `var(${colour})` }}>
            <path class="followed" d={followed} />
            {leapt && <path class="leapt" d={leapt} />}
            <circle class="start" cx={path[0]?.[0]} cy={path[0]?.[1]} r="6" />
            <circle cx={path.at(-1)?.[0]} cy={path.at(-1)?.[1]} r="6" />
          </g>
        ))}
        <path d={`M16 ${height - 18}v6h${bar}v-6`} />
        <text x="22" y={height - 20}>
          {lengthText(metres)}
        </text>
      </svg>
      <Key entries={tracks.map(({ name, colour }) => [name, colour])} />
    </figure>
  );
}
