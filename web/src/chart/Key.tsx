/** Says what colours stand for. Each is the name of a CSS variable. */
export function Key({ entries }: { entries: [text: string, colour: string][] }) {
  return (
    <ul class="key">
      {entries.map(([text, colour], i) => (
        <li key={i}>
          <span class="swatch" style={{ background: `var(${colour})` }} /> {text}
        </li>
      ))}
    </ul>
  );
}
