// Seeded fuzzing of the console's parsers. FUZZ_RUNS makes it longer.
import { expect, test } from "@playwright/test";
import fc from "fast-check";
import { Exact, layOut, parseExactly } from "../src/lib/json.ts";
import { escapeName, selectorOf, spotAt, tidy, unescapeName } from "../src/lib/selector.ts";

const runs = { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 1000) };
const awkward = fc.string({
  unit: fc.oneof(fc.constantFrom(...'{}=~,% \n\t"\\.*a1', "NaN", "1.0"), fc.string({ unit: "binary", maxLength: 1 })),
});

test("JSON comes back as it was spelt", () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(awkward, fc.integer(), fc.boolean(), fc.constant(null)),
      fc
        .oneof(fc.bigInt(10n ** 21n, 10n ** 22n), fc.constantFrom("NaN", "-Infinity", "2.0", "-0.0", "1.0E-7"))
        .map((n) => new Exact(String(n))),
      fc.array(tie("value")),
      fc.dictionary(awkward, tie("value"), { noNullPrototype: true }),
    ),
  }));
  fc.assert(
    fc.property(value, (v) => expect(parseExactly(layOut(v))).toStrictEqual(v)),
    runs,
  );
});

test("any name goes into a selector whole, and any text can be searched for", () => {
  fc.assert(
    fc.property(awkward, awkward, (name, typed) => {
      const selector = `c{k=${escapeName(name)}}`;
      expect([unescapeName(escapeName(name)), tidy(selector), selectorOf(selector)]).toEqual([name, selector, selector]);
      expect(spotAt(selector.slice(0, -1))).toMatchObject({ of: "value", key: "k", prefix: name, from: 4 });
      expect(selectorOf(typed)).toMatch(/\{.*\}$/s);
      expect(spotAt(typed).from).toBeLessThanOrEqual(typed.length);
    }),
    runs,
  );
});

test("searches as people type them", () => {
  const searches = ["", "a.b room=x", "{room=x", " temp { room = living room , a~b|c }  hum{} "];
  expect(searches.map(selectorOf)).toEqual([
    "~(?s).*{}",
    "~(?is).*a\\.b.*{room=x}",
    "~(?s).*{room=x}",
    "temp{room=living%20room,a~b|c}  hum{}",
  ]);
});
