/** Each runs on an empty server too. */
export const examples = new Map([
  [
    "A wave, smoothed",
    `// Make six hours of a noisy wave, then its moving average.
NEWGTS 'wave' RENAME { 'kind' 'raw' } RELABEL
0 359 <%
  'i' STORE
  NOW $i 1 m * - NaN NaN NaN $i 30.0 / SIN RAND 0.6 * + ADDVALUE
%> FOR
DUP
[ SWAP mapper.mean 10 10 0 ] MAP { 'kind' 'smoothed' } RELABEL
`,
  ],
  [
    "The newest points of your series",
    `// $token is the token that you signed in with.
{ 'token' $token 'class' '~.*' 'labels' {} 'end' NOW 'count' 200 'gcount' 8 } FETCH
`,
  ],
  [
    "Hourly top speed of the demo's vans",
    `// Run weft demo first, or put in a class of your own.
[ $token 'demo.speed' {} NOW 1 d ] FETCH
[ SWAP bucketizer.max NOW 1 h 0 ] BUCKETIZE
[ SWAP [] reducer.max ] REDUCE
'top speed' RENAME
`,
  ],
  [
    "Draw an image",
    `// Threads, woven.
480 240 '2D3' PGraphics
0xff1b1f3b Pbackground
PnoFill 5 PstrokeWeight
0 9 <%
  'row' STORE
  90 $row 16 * + 130 $row 9 * + 245 Pstroke
  PbeginShape
  0 120 <%
    'x' STORE
    $x 4 * $x 5.0 / $row PI * + SIN 9 * $row 21 * + 26 + Pvertex
  %> FOR
  'OPEN' PendShape
%> FOR
Pencode
`,
  ],
  [
    "Lists and maps",
    `// Arguments come first, then the function. The stack is shown top first.
[ 3 1 4 1 5 9 2 6 ] 'numbers' STORE
{
  'sorted' $numbers LSORT
  'sum' 0 $numbers <% + %> FOREACH
  'now' NOW ISO8601
}
`,
  ],
]);

export const queryExamples = new Map([
  ["Series by class", '# How many series of each class have had a point lately.\ncount by (__name__) ({__name__=~".+"})\n'],
  [
    "Hourly mean speed of the demo's vans",
    '# Run weft demo first, or put in a class of your own.\navg by (van) (avg_over_time({"demo.speed"}[1h]))\n',
  ],
  ["The two emptiest batteries", 'bottomk(2, {"demo.battery"})\n'],
]);
