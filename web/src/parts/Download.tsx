import { useAction } from "../lib/loading";
import { save } from "../lib/save";
import { Busy, Failure } from "./Notices";

interface Props {
  label: string;
  file: string;
  get: (signal: AbortSignal) => Promise<Blob>;
}

/** Saves a file only once all of it has come, so that a part is never taken for the whole. */
export function Download({ label, file, get }: Props) {
  const action = useAction();
  return (
    <>
      <button type="button" onClick={() => action.run(async (signal) => save(file, await get(signal)))}>
        {label}
      </button>
      <Busy when={action.busy} stop={action.stop}>
        Downloading…
      </Busy>
      <Failure error={action.error} />
    </>
  );
}
