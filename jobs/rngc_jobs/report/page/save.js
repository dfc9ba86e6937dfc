// Saving a chart as SVG and a table as CSV, by the rules for text that `rngc export` follows.

import { INK, SOFT, canvas, label, textWidth } from "axes";
import { element, shape } from "dom";
import { monthName, stratumName } from "words";

const MARGIN = 16,
  LINE = 18;

function download(view, name, type, content) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  const file = `${view.month}-${view.stratum}-${name}`.replace(/[^\w.]+/g, "-");
  element("a", { href, download: file }).click();
  URL.revokeObjectURL(href);
}

function saveButton(kind, title, onclick) {
  const attributes = { class: "save", "aria-label": `Save as ${kind}: ${title}`, onclick };
  return element("button", attributes, kind);
}

// Every row, whether or not the page shows it yet. A text that a spreadsheet would run or respell
// gets an apostrophe.
export function csvButton(view, name, columns, rows) {
  return saveButton("CSV", name, () => {
    const notPlain = new RegExp(`^(?:${view.rules.notPlainText})`);
    const cell = (value) =>
      typeof value !== "string"
        ? (value ?? "")
        : `"${notPlain.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
    const keys = columns.map((column) => column.key);
    const lines = [keys, ...rows.map((row) => keys.map((key) => row[key]))];
    const text = lines.map((line) => `${line.map(cell).join(",")}\r\n`).join("");
    download(view, `${name}.csv`, "text/csv", `\ufeff${text}`); // Excel takes the mark to mean UTF-8.
  });
}

// The chart as it stands in `holder`, under its title and legend, so that the file explains itself.
export function svgButton(view, holder, title, legend) {
  return saveButton("SVG", title, () => {
    const chart = holder.querySelector("svg").cloneNode(true),
      top = MARGIN + LINE * (2 + legend.length);
    const [width, height] = ["width", "height"].map((side) => Number(chart.getAttribute(side)));
    const widest = Math.max(
      width,
      1.3 * textWidth(title),
      ...legend.map(([text]) => 16 + textWidth(text)),
    );
    const page = canvas(
      widest + 2 * MARGIN,
      top + height + MARGIN,
      shape("rect", { width: "100%", height: "100%", fill: "white" }),
      label(MARGIN, MARGIN, title, { fill: INK, "font-size": 14, "font-weight": 600 }),
      label(MARGIN, MARGIN + LINE, `${monthName(view.month)} · ${stratumName(view.stratum)}`, {
        fill: SOFT,
      }),
      legend.map(([text, fill], i) => [
        shape("circle", { cx: MARGIN + 5, cy: MARGIN + LINE * (2 + i), r: 5, fill }),
        label(MARGIN + 16, MARGIN + LINE * (2 + i), text),
      ]),
      shape("g", { transform: `translate(${MARGIN} ${top})` }, chart),
    );
    const text = new XMLSerializer()
      .serializeToString(page)
      .replace(new RegExp(view.rules.notXml, "g"), "\ufffd");
    download(view, `${holder.id}.svg`, "image/svg+xml", text);
  });
}
