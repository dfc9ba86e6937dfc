// Adding up and ordering rows.

export const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);

// A copy in order of `key`. Rows without a value come last in either direction.
export function sorted(rows, key, descending = true) {
  const sign = descending ? -1 : 1,
    lacks = (row) => row[key] === null || row[key] === undefined;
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
