// What a reader means by the words typed into a search field.

// Without accents, letter case, apostrophes or punctuation, and with a space before each word.
const folded = (text) =>
  ` ${(text ?? "")
    .normalize("NFD")
    .replace(/[\p{M}'’]/gu, "")
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim()
    .toUpperCase()}`;

// The places that a phrase may mean, in groups from the surest down: a code, a city, a name, and
// then words that are not typed to their end.
function candidates(places, phrase) {
  const code = phrase.trim().toUpperCase(),
    words = folded(phrase),
    isWord = Boolean(words.trim());
  const towns = (place) => [place.city, place.area].map(folded);
  const texts = (place) => [...towns(place), folded(place.name), folded(place.airport)];
  const whole = (text) => `${text} `.includes(`${words} `);
  const tests = [
    (place) => place.airport.toUpperCase() === code,
    (place) =>
      isWord && (towns(place).some(whole) || `${folded(place.name)} `.startsWith(`${words} `)),
    (place) => isWord && texts(place).some(whole),
    (place) => isWord && texts(place).some((text) => text.includes(words)),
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
// first is the source, and a side that is left out is null. Without a meaning it is null itself.
export function parse(places, typed) {
  const whole = codesFor(places, typed);
  if (whole.length && !/^(to|from)\s|(\sto|[→>-])$/i.test(typed.trim())) return { first: whole };
  const text = typed.trim().replace(/^from\s/i, "");
  const side = (phrase) => (phrase.trim() ? codesFor(places, phrase) : null);
  for (const separator of [ONE_WAY, EITHER_WAY]) {
    if (separator === EITHER_WAY && text !== typed.trim() && side(text).length) {
      return { first: side(text), second: null, directed: true };
    }
    for (const { index, 0: mark } of text.matchAll(separator)) {
      const [first, second] = [text.slice(0, index), text.slice(index + mark.length)].map(side);
      if ((first || second) && [first, second].every((codes) => !codes || codes.length)) {
        return { first, second, directed: separator === ONE_WAY };
      }
    }
  }
  return whole.length ? { first: whole } : null;
}

// Whether a row of a route, or of one airport, answers the query.
export function answers({ first, second, directed }, row) {
  if ("airport" in row) return [first, second].some((codes) => codes?.includes(row.airport));
  const runs = (from, to) => (!first || first.includes(from)) && (!second || second.includes(to));
  return runs(row.source, row.target) || (!directed && runs(row.target, row.source));
}

// What was understood, in words that follow "routes".
export function meaning({ first, second, directed }) {
  const [one, other] = [first, second].map(
    (codes) => codes && (codes.length > 4 ? `any of ${codes.length} airports` : codes.join(" or ")),
  );
  if (directed) return [one && `from ${one}`, other && `to ${other}`].filter(Boolean).join(" ");
  return one && other ? `between ${one} and ${other}` : `from or to ${one || other}`;
}
