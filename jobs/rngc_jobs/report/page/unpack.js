// Reads the blocks of data in the page. `packing.py` describes their bytes.

const blocks = new Map();

// A block's `facts`, and `rows(table, wanted)`, which gives the rows that have the wanted values.
// A table that the block lacks has none.
export function unpack(name) {
  if (!blocks.has(name)) blocks.set(name, read(document.getElementById(`block-${name}`).text));
  return blocks.get(name);
}

async function read(base64) {
  const zipped = await fetch(`data:application/gzip;base64,${base64}`);
  const stream = zipped.body.pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const lineEnd = bytes.indexOf("\n".charCodeAt(0));
  const { facts, tables } = JSON.parse(new TextDecoder().decode(bytes.subarray(0, lineEnd)));
  for (const table of Object.values(tables)) {
    for (const column of Object.values(table.columns)) {
      column.places = placesOf(column, table.rows, bytes.subarray(lineEnd + 1));
    }
  }
  return { facts, rows: (table, wanted = {}) => rowsOf(tables[table], wanted) };
}

function placesOf({ size, start, steps }, rows, body) {
  const places = new Uint32Array(rows);
  for (let byte = 0; size >= 256 ** byte; byte++) {
    for (let i = 0; i < rows; i++) places[i] |= body[start + byte * rows + i] << (8 * byte);
  }
  for (let i = 1; steps && i < rows; i++) places[i] = (places[i - 1] + places[i]) % size;
  return places;
}

const valueAt = ({ values, least, step, scale }, place) =>
  place ? (values ? values[place - 1] : (least + step * (place - 1)) / scale) : null;

const placeOf = ({ values, least, step, scale }, value) =>
  values ? values.indexOf(value) + 1 || NaN : (value * scale - least) / step + 1;

function rowsOf({ rows, columns } = {}, wanted) {
  if (!rows) return [];
  // A value that no row has equals no place.
  const tests = Object.entries(wanted).map(([name, value]) => ({
    places: columns[name].places,
    place: placeOf(columns[name], value),
  }));
  const entries = Object.entries(columns),
    found = [];
  for (let i = 0; i < rows; i++) {
    if (!tests.every(({ places, place }) => places[i] === place)) continue;
    const row = {};
    for (const [name, column] of entries) row[name] = valueAt(column, column.places[i]);
    found.push(row);
  }
  return found;
}
