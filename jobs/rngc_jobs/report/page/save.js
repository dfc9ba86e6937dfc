// Saving a chart as SVG and a table as CSV, by the rules for text that `rngc export` follows.

import { INK, canvas, label, textWidth } from "axes";
import { element, shape } from "dom";
import { isKnown } from "rows";
import { number, scopeName } from "words";

const MARGIN = 16,
  LINE = 18;

function download(view, name, type, content) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  const file = `${view.period}-${view.stratum}-${name}`.replace(/[^\w.]+/g, "-");
  element("a", { href, download: file }).click();
  URL.revokeObjectURL(href);
}

function saveButton(kind, title, onclick) {
  const attributes = { class: "save", "aria-label": `Save as ${kind}: ${title}`, onclick };
  return element("button", attributes, kind);
}

// Every row, whether or not the page shows it yet, with the digits that it shows. Each also says
// what it is about, and which `selection` of rows it is among. A text that a spreadsheet would run
// or respell gets an apostrophe.
export function csvButton(view, name, columns, rows, selection = "all") {
  return saveButton("CSV", name, () => {
    const notPlain = new RegExp(`^(?:${view.rules.notPlainText})`);
    const quoted = (text) => `"${notPlain.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
    const cell = (value, { digits = 0, saved }) =>
      !isKnown(value)
        ? ""
        : (saved?.(value) ?? (typeof value === "string" ? quoted(value) : plain(value, digits)));
    const context = { month: view.period, stratum: view.stratum, selection };
    const every = [...columns, ...Object.keys(context).map((key) => ({ key }))];
    const lines = [
      every.map(({ key }) => quoted(key)),
      ...rows.map((row) =>
        every.map((column) => cell(context[column.key] ?? row[column.key], column)),
      ),
    ];
    const text = lines.map((line) => `${line.join(",")}\r\n`).join("");
    download(view, `${name}.csv`, "text/csv", `\ufeff${text}`); // Excel takes the mark to mean UTF-8.
  });
}

const plain = (value, digits) => number(value, digits).replaceAll(",", "").replace("−", "-");

// The text in lines no wider than `width`.
function wrapped(text, width) {
  const lines = [];
  for (const word of text.split(" ")) {
    const longer = lines.length && `${lines.at(-1)} ${word}`;
    if (longer && textWidth(longer) <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

// The chart as it stands in `holder`, under all that the page says of it, so that the file explains
// itself.
export function svgButton(view, holder, { title, note, legend }) {
  return saveButton("SVG", title, () => {
    const chart = holder.querySelector("svg").cloneNode(true);
    const [width, height] = ["width", "height"].map((side) => Number(chart.getAttribute(side)));
    const widest = Math.max(
      width,
      1.3 * textWidth(title),
      ...legend.map(([text]) => 16 + textWidth(text)),
    );
    const lines = [scopeName(view), note].filter(Boolean).flatMap((text) => wrapped(text, widest)),
      y = (line) => MARGIN + LINE * (1 + line),
      top = y(lines.length + legend.length);
    const page = canvas(
      widest + 2 * MARGIN,
      top + height + MARGIN,
      shape("rect", { width: "100%", height: "100%", fill: "white" }),
      label(MARGIN, MARGIN, title, { fill: INK, "font-size": 14, "font-weight": 600 }),
      lines.map((text, i) => label(MARGIN, y(i), text)),
      legend.map(([text, fill], i) => [
        shape("circle", { cx: MARGIN + 5, cy: y(lines.length + i), r: 5, fill }),
        label(MARGIN + 16, y(lines.length + i), text),
      ]),
      shape("g", { transform: `translate(${MARGIN} ${top})` }, chart),
    );
    const text = new XMLSerializer()
      .serializeToString(page)
      .replace(new RegExp(view.rules.notXml, "g"), "\ufffd");
    download(view, `${holder.id}.svg`, "image/svg+xml", text);
  });
}
