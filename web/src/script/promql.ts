import { type CompletionContext, type CompletionResult, closeBrackets } from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { newCompleteStrategy, type PrometheusClient, PromQLExtension } from "@prometheus-io/codemirror-promql";
import { escapeName } from "../lib/selector";
import type { Server } from "../lib/server";
import type { Names } from "./completion";

const plainName = /^[a-zA-Z_:][\w:]*$/;

function clientOf(server: Server, names: Names): PrometheusClient {
  const among = (metric?: string) => (metric ? `${escapeName(metric)}{}` : undefined);
  const data = <T>(endpoint: string, instead: T) =>
    server.json<{ data: T }>(`v1/${endpoint}`).then(
      (answer) => answer.data,
      () => instead,
    );
  return {
    metricNames: () => data<string[]>("label/__name__/values", []),
    labelNames: (metric) => names({ of: "key", selector: among(metric) }),
    labelValues: (key, metric) => names({ of: "value", key, selector: among(metric) }),
    metricMetadata: () => data("metadata", {}),
    series: async () => [],
    flags: async () => ({}),
  };
}

/** Prometheus's editor would put in a name such as demo.speed as it is, which PromQL takes only in quotes. */
function withQuotes(context: CompletionContext, result: CompletionResult): CompletionResult {
  const before = context.state.sliceDoc(0, result.from);
  if (before.split('"').length % 2 === 0) return result;
  const inBraces = before.lastIndexOf("{") > before.lastIndexOf("}");
  const options = result.options.map((option) => {
    if (option.type !== "constant" || option.apply || plainName.test(option.label)) return option;
    const quoted = JSON.stringify(option.label);
    return { ...option, apply: inBraces ? quoted : `{${quoted}}` };
  });
  return { ...result, options, validFor: /^[\w:.]*$/ };
}

/** Prometheus's own editor, with the names that a server has. */
export function promQL(server: Server, names: Names): Extension {
  const prometheus = newCompleteStrategy({ remote: clientOf(server, names) });
  const complete = async (context: CompletionContext) => {
    const result = await prometheus.promQL(context);
    return result && withQuotes(context, result);
  };
  // It completes within a string as if that were closed.
  return [new PromQLExtension().setComplete({ completeStrategy: { promQL: complete } }).asExtension(), closeBrackets()];
}
