// Seeded fuzzing of the console's parsers. FUZZ_RUNS makes it longer.
import { expect, test } from "@playwright/test";
import fc from "fast-check";
import { Chain } from "../src/erase/chain.ts";
import { csvOfRows } from "../src/lib/csv.ts";
import { Exact, layOut, parseExactly } from "../src/lib/json.ts";
import { readingsOf, spotAt } from "../src/lib/search.ts";
import { escapeName, tidy, unescapeName } from "../src/lib/selector.ts";
import { nameAfter } from "../src/script/completion.ts";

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
      expect([unescapeName(escapeName(name)), tidy(selector), readingsOf(selector)[0].selector]).toEqual([name, selector, selector]);
      expect(spotAt(selector.slice(0, -1))).toMatchObject({ of: "value", key: "k", prefix: name, from: 4 });
      expect(readingsOf(typed).length).toBeGreaterThan(0);
      for (const reading of readingsOf(typed)) expect(reading.selector).toMatch(/\{.*\}$/s);
      expect(spotAt(typed).from).toBeLessThanOrEqual(typed.length);
    }),
    runs,
  );
});

test("searches as people type them", () => {
  const searches = ["", "a.b room=x", "{room=x", " temp { room = living room , a~b|c }  hum{} "];
  expect(searches.map((search) => readingsOf(search).map(({ selector, word }) => [selector, ...word].join(" + ")))).toEqual([
    ["~(?s).*{}"],
    ["~(?s).*{room~(?is)x} + a.b"],
    ["~(?s).*{room=x}"],
    ["temp{room=living%20room,a~b|c}  hum{}"],
  ]);
});

test("no line but a signed one gets into a chain", () => {
  fc.assert(
    fc.property(fc.oneof(awkward, fc.json()), fc.constantFrom("sequence", "key", "handovers"), (text, field) => {
      for (const line of [text, `{"${field}":${text},"signature":"00"}`]) expect(new Chain().add(line)).toBeDefined();
    }),
    runs,
  );
});

test("a string is a class or a label by what comes before it", () => {
  const before = [
    "[ $token ",
    "[ $token 'c' { ",
    "[ $token 'c' { 'a b' ",
    "{ 'class' ",
    "{ 'labels' { 'k' 'v' ",
    "[ $token 'c' { } ",
    "1 ",
  ];
  expect(before.map(nameAfter)).toEqual([
    { of: "class" },
    { of: "key" },
    { of: "value", key: "a b" },
    { of: "class" },
    { of: "key" },
    undefined,
    undefined,
  ]);
  fc.assert(
    fc.property(awkward, (text) => expect([undefined, "class", "key", "value"]).toContain(nameAfter(`[ $token ${text}`)?.of)),
    runs,
  );
});

test("text in a CSV stays text", async () => {
  expect(await csvOfRows([["=1+1", " -a", 'a,"b"', -1, new Exact("-2.0"), undefined]]).text()).toBe(`'=1+1,' -a,"a,""b""",-1,-2.0,\n`);
});
