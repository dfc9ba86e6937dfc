// What a reader means by the words typed into a search field.

const IN_FULL = { ST: "SAINT", STE: "SAINTE", FT: "FORT", MT: "MOUNT" };

// The words without accents, letter case, apostrophes or punctuation.
const wordsOf = (text) =>
  (text ?? "")
    .normalize("NFD")
    .replace(/[\p{M}'’.]/gu, "")
    .toUpperCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

// Spaces do not count either, so that "La Guardia" is "LaGuardia".
const joined = (words) => words.map((word) => IN_FULL[word] ?? word).join("");
const beginnings = (words) => words.map((_, i) => joined(words.slice(0, i + 1)));
const endings = (words) => words.map((_, i) => words.slice(i));
const runs = (words) => endings(words).flatMap(beginnings);

const spellings = new WeakMap();

// What a place answers to, from the surest down: its other codes, its city's initials, its city or
// the start of its name, and any words of these. The last entry holds what may be typed in part.
function spellingsOf(place) {
  if (!spellings.has(place)) {
    const towns = [place.city, place.area].map(wordsOf),
      texts = [...towns, wordsOf(place.name), wordsOf(place.airport)];
    spellings.set(place, [
      wordsOf(place.codes),
      towns.filter((town) => town.length > 1).map((town) => town.map(([first]) => first).join("")),
      [...towns.flatMap(runs), ...beginnings(wordsOf(place.name))],
      texts.flatMap(runs),
      texts.flatMap(endings).flatMap((words) => [joined(words), words.join("")]),
    ]);
  }
  return spellings.get(place);
}

// The places that a phrase may mean, in groups from the surest down.
function candidates(places, phrase) {
  const code = phrase.trim().toUpperCase(),
    typed = joined(wordsOf(phrase)),
    begun = (text) => text.startsWith(typed) || text.startsWith(wordsOf(phrase).join(""));
  const tests = [
    (place) => place.airport.toUpperCase() === code,
    ...[0, 1, 2, 3].map((rank) => (place) => spellingsOf(place)[rank].includes(typed)),
    (place) => typed && spellingsOf(place)[4].some(begun),
  ];
  return tests.map((test) => places.filter(test));
}

export const suggestions = (places, phrase) => [...new Set(candidates(places, phrase).flat())];

// Only the surest group counts, so that "San Francisco" never brings San Diego along.
function codesFor(places, phrase) {
  const surest = candidates(places, phrase).find((group) => group.length) ?? [];
  return surest.map((place) => place.airport);
}

const ONE_WAY = /(?:^|\s)to(?:\s|$)|-*>|[→⟶➔–—-]/gi;
const EITHER_WAY = /\sand\s|[↔,/\s]/gi;

// A query names one place, as { first }, or two, as { first, second }. If it is `directed`, the
// first is the source, and a side that is left out is null. If no airport answers to some of the
// words, the query is { unknown } with those.
export function parse(places, typed) {
  const whole = codesFor(places, typed);
  if (whole.length && !/^(to|from)\s|(\sto|[→>-])$/i.test(typed.trim())) return { first: whole };
  const text = typed.trim().replace(/^from\s/i, "");
  const side = (phrase) => (phrase.trim() ? codesFor(places, phrase) : null);
  let unknown;
  for (const separator of [ONE_WAY, EITHER_WAY]) {
    if (separator === EITHER_WAY && text !== typed.trim() && side(text).length) {
      return { first: side(text), second: null, directed: true };
    }
    for (const { index, 0: mark } of text.matchAll(separator)) {
      const phrases = [text.slice(0, index), text.slice(index + mark.length)],
        [first, second] = phrases.map(side);
      const failed = phrases.filter((_, i) => [first, second][i]?.length === 0);
      if ((first || second) && !failed.length) {
        return { first, second, directed: separator === ONE_WAY };
      }
      // A space alone may as well lie within one name, as in "San Antonio".
      if (failed.length && mark.trim()) unknown ??= failed.map((phrase) => phrase.trim());
    }
  }
  return whole.length ? { first: whole } : { unknown: unknown ?? [text] };
}

// Whether a row of a route, or of one airport, answers the query.
export function answers({ first, second, directed }, row) {
  if (!("source" in row)) return [first, second].some((codes) => codes?.includes(row.airport));
  const flies = (from, to) => (!first || first.includes(from)) && (!second || second.includes(to));
  return flies(row.source, row.target) || (!directed && flies(row.target, row.source));
}

// What was understood, in words that follow "routes".
export function meaning({ first, second, directed }) {
  const [one, other] = [first, second].map(
    (codes) => codes && (codes.length > 4 ? `any of ${codes.length} airports` : codes.join(" or ")),
  );
  if (directed) return [one && `from ${one}`, other && `to ${other}`].filter(Boolean).join(" ");
  return one && other ? `between ${one} and ${other}` : `from or to ${one || other}`;
}
