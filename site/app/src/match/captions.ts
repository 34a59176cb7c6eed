/** Why a match is in the catalog, in plainer words than the evidence stores. */

/** As in publish/site/listings.py. */
const PLAINER: [RegExp, string][] = [
  [/^From even steps of the schedule$/, "A sample, taken at regular intervals"],
  [/^(The \w+ \w+) without (random play|baselines)$/, "$1, not counting $2"],
  [
    /^Number (\d+ of \d+) by mean score, on the first seed$/,
    "The first match of the player ranked $1",
  ],
  [
    /^Joint number (\d+ of \d+) by mean score, on the first seed$/,
    "The first match of a player ranked joint $1",
  ],
];

export const caption = (reason: string): string =>
  PLAINER.reduce((words, [stored, plain]) => words.replace(stored, plain), reason);
