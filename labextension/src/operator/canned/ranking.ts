// Ranks canned replies by the operator's search and the participant's message.

import Fuse from "fuse.js";
import { stemmer } from "stemmer";
import type { CannedView } from "../../common/protocol";

/** Scripts that are written without spaces are compared in pairs of characters. */
const WORD = /(?=([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{2}))|([\p{L}\p{N}]{2,})/gu;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const COMMON = new Set(
  "an and are as at be by can do for from how if in is it me my of on or that the this to what with you your".split(
    " ",
  ),
);
const MESSAGE_READ = 2000;
const QUERY_READ = 80;
const SWAPPED = 0.1;

function wordsOf(text: string): Set<string> {
  const apart = text.toLowerCase().replace(/\p{L}/gu, (letter, at, all) => {
    return UNSPACED.test(letter) === UNSPACED.test(all[at - 1] ?? letter) ? letter : ` ${letter}`;
  });
  const words = [...apart.matchAll(WORD)].map((found) => found[1] ?? found[2] ?? "");
  return new Set(words.filter((word) => !COMMON.has(word)).map(stemmer));
}

/** Finds canned replies. */
export class Ranking {
  private readonly words: Set<string>[];
  private readonly fuse: Fuse<CannedView>;

  constructor(private readonly replies: readonly CannedView[]) {
    this.words = replies.map(({ name, text }) => wordsOf(`${name} ${text}`));
    const keys = [{ name: "name", weight: 2 }, "text"];
    const options = { includeScore: true, ignoreLocation: true, ignoreFieldNorm: true, ignoreDiacritics: true };
    this.fuse = new Fuse(replies, { keys, threshold: 0.34, ...options });
  }

  /** Best first: by the words of `query`, then by those shared with `message`, then by use, then as they were given. */
  rank(message: string, query: string, uses: (canned: CannedView) => number): CannedView[] {
    const fit = this.fits(message);
    const terms = query.slice(0, QUERY_READ).split(/\s+/).filter(Boolean);
    const found = terms.map((term) => this.search(term));
    return this.replies
      .map((canned, at) => ({
        canned,
        miss: Math.round(found.reduce((sum, scores) => sum + (scores.get(at) ?? Infinity), 0) * 20),
        // However often a reply was used, one telling word counts for more.
        fit: (fit[at] ?? 0) + (0.6 * uses(canned)) / (uses(canned) + 3),
      }))
      .filter(({ miss }) => miss < Infinity)
      .sort((a, b) => a.miss - b.miss || b.fit - a.fit)
      .map(({ canned }) => canned);
  }

  /** How badly each reply that has the term has it. To Fuse two swapped letters are two mistakes, which is too many. */
  private search(term: string): Map<number, number> {
    const scores = new Map(this.fuse.search(term).map((hit) => [hit.refIndex, hit.score ?? 0]));
    const letters = [...term.toLowerCase()];
    const swaps = letters.slice(1).map((next, at) =>
      letters
        .with(at, next)
        .with(at + 1, letters[at] ?? "")
        .join(""),
    );
    this.replies.forEach(({ name, text }, at) => {
      const words = `${name} ${text}`.toLowerCase();
      if (letters.length > 2 && swaps.some((swap) => words.includes(swap)))
        scores.set(at, Math.min(scores.get(at) ?? 1, SWAPPED));
    });
    return scores;
  }

  /** A word that few replies have says more. */
  private fits(message: string): number[] {
    const fits = this.words.map(() => 0);
    for (const word of wordsOf(message.slice(0, MESSAGE_READ))) {
      const having = this.words.flatMap((words, at) => (words.has(word) ? at : []));
      for (const at of having) fits[at] = (fits[at] ?? 0) + Math.log(1 + fits.length / having.length);
    }
    return fits;
  }
}
