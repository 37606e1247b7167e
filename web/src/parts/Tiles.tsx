/** A row of headline figures. */
export function Tiles({ figures }: { figures: [name: string, figure: string][] }) {
  return (
    <dl class="tiles">
      {figures.map(([name, figure]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{figure}</dd>
        </div>
      ))}
    </dl>
  );
}
