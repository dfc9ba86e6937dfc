// Adding up and ordering rows.

export const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);

export const isKnown = (value) => value !== null && value !== undefined;

// Whether any row has the figure. One that the tables lack is null in all of them.
export const has = (rows, key) => rows.some((row) => isKnown(row[key]));

// Null unless both are known, and the whole is not 0.
export const ratio = (part, whole) => (isKnown(part) && whole ? part / whole : null);

// A copy in order of `key`. Rows without a value come last in either direction.
export function sorted(rows, key, descending = true) {
  const sign = descending ? -1 : 1,
    lacks = (row) => !isKnown(row[key]);
  return rows.toSorted(
    (a, b) => lacks(a) - lacks(b) || sign * ((a[key] > b[key]) - (a[key] < b[key])),
  );
}

// The rows with more than 0 of `key`, the largest first.
export const ranked = (rows, key) =>
  sorted(
    rows.filter((row) => row[key] > 0),
    key,
  );
